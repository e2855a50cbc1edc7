#pragma once

#include <QWidget>

#include "explore/exploration.h"

namespace qs::ui {

struct Services;

/// What is inside the file on show, with a tab for each view of it.
class ExplorePage : public QWidget {
    Q_OBJECT
public:
    explicit ExplorePage(Services& services);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    Exploration exploration_;
};

}  // namespace qs::ui
