#pragma once

#include <QWidget>

#include "common/jobs.h"

class QLabel;

namespace qs::ui {

class Exploration;
class FilterTable;
class Notice;
class SamplePane;

/// The vocabulary, and the tokens of a text that the user types.
class TokenizerTab : public QWidget {
    Q_OBJECT
public:
    explicit TokenizerTab(Exploration& exploration);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Loaded;
    void forget();
    /// A non-empty `preTokenizer` replaces the file's.
    void load(const QString& preTokenizer);
    void present(const Loaded& loaded, const QString& preTokenizer);
    void showOnly(const QString& text);

    Exploration& exploration_;
    bool requested_ = false;
    QLabel* empty_;
    QWidget* content_;
    Notice* notice_;
    QLabel* facts_;
    QLabel* specials_;
    FilterTable* vocabulary_;
    SamplePane* sample_;
    JobLane lane_;
};

}  // namespace qs::ui
