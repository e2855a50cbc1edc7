#pragma once

#include <QObject>

class QDBusVariant;

namespace qs::ui {

class Theme;

/// Passes the desktop's light or dark preference to the theme, now and when it changes. Qt 6.4 does not
/// report it, so this asks the XDG settings portal.
class SystemTheme : public QObject {
    Q_OBJECT
    Q_MOC_INCLUDE(<QDBusVariant>)
public:
    explicit SystemTheme(Theme& theme);

private slots:
    void settingChanged(const QString& group, const QString& key, const QDBusVariant& value);

private:
    void follow(QVariant scheme);

    Theme& theme_;
};

}  // namespace qs::ui
