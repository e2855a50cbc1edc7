#pragma once

#include <QWidget>

#include "chats/records.h"
#include "common/jobs.h"

class QCheckBox;
class QComboBox;

namespace qs::ui {

/// The template and the pre-tokenizer that replace a file's own.
class FormatForm : public QWidget {
    Q_OBJECT
public:
    explicit FormatForm(Jobs& jobs);

    void showFormat(const chats::Format& format);

signals:
    void edited(const qs::chats::Format& format);
    void failed(const QString& reason);

private:
    void chooseTemplate(int index);
    void chooseTemplateFile();

    chats::Format format_;
    QComboBox* template_;
    QComboBox* preTokenizer_;
    QCheckBox* foldsSystem_;
    JobLane lane_;
};

}  // namespace qs::ui
