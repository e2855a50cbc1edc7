#pragma once

#include <QWidget>

#include "common/jobs.h"
#include "gguf/metadata.h"

class QLabel;
class QPlainTextEdit;
class QPushButton;

namespace qs::ui {

class FilterTable;
class Pager;

/// One metadata value in full: text, a part at a time, or a table of an array's elements, each of which
/// opens.
class ValuePane : public QWidget {
    Q_OBJECT
public:
    explicit ValuePane(Jobs& jobs);

    void setValue(const QString& key, const gguf::Value& value);
    void clear();

private:
    struct Level {
        QString name;
        gguf::Value value;
        int element = 0;  ///< The one to show, unless the value is a whole array.
        bool isTable = false;
    };

    void showLevel();
    void showPart();
    void openElement(int index);
    void goBack();
    void copy();

    std::vector<Level> path_;
    QLabel* name_;
    QLabel* facts_;
    QPushButton* back_;
    QPushButton* copy_;
    QPlainTextEdit* text_;
    Pager* pager_;
    FilterTable* elements_;
    JobLane copying_;
};

}  // namespace qs::ui
