#pragma once

#include <QWidget>
#include <functional>
#include <vector>

#include "runtime/sampler.h"

class QGridLayout;
class QLineEdit;
class QPushButton;

namespace qs::ui {

/// The sampling settings. They follow each model's defaults until the user changes one.
class SamplingForm : public QWidget {
    Q_OBJECT
public:
    SamplingForm();

    /// `own` is empty for the defaults.
    void showSampling(const std::optional<runtime::Sampling>& own, const runtime::Sampling& defaults);

signals:
    void edited(const std::optional<qs::runtime::Sampling>& own);

private:
    template <class Number>
    void addNumber(const QString& caption, const QString& help, Number runtime::Sampling::* field,
                   double least, double most);
    void addRow(const QString& caption, const QString& help, QWidget* editor);

    runtime::Sampling sampling_;
    std::vector<std::function<void()>> refreshers_;
    QGridLayout* grid_;
    QLineEdit* seed_;
    QPushButton* reset_;  ///< Hidden while the settings are the defaults.
};

}  // namespace qs::ui
