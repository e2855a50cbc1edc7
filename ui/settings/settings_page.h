#pragma once

#include <QWidget>

namespace qs::ui {

class Theme;

class SettingsPage : public QWidget {
    Q_OBJECT
public:
    explicit SettingsPage(Theme& theme);
};

}  // namespace qs::ui
