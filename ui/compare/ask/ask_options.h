#pragma once

#include <QWidget>

namespace qs::ui {

class Lineup;

/// The row of settings that Ask all and suites share, with the endpoints that take part.
class AskOptions : public QWidget {
    Q_OBJECT
public:
    explicit AskOptions(Lineup& lineup);

private:
    QWidget* makeForm();
    void showEndpoints();

    Lineup& lineup_;
    QWidget* endpoints_;
};

}  // namespace qs::ui
