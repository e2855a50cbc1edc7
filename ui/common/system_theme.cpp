#include "common/system_theme.h"

#include <QDBusConnection>
#include <QDBusPendingCallWatcher>
#include <QDBusVariant>

#include "common/theme.h"

namespace qs::ui {
namespace {

constexpr QLatin1String portal("org.freedesktop.portal.Desktop");
constexpr QLatin1String portalPath("/org/freedesktop/portal/desktop");
constexpr QLatin1String portalSettings("org.freedesktop.portal.Settings");
constexpr QLatin1String appearance("org.freedesktop.appearance");
constexpr QLatin1String colourScheme("color-scheme");

}  // namespace

SystemTheme::SystemTheme(Theme& theme) : theme_(theme) {
    QDBusConnection bus = QDBusConnection::sessionBus();
    if (!bus.isConnected()) return;
    qRegisterMetaType<QDBusVariant>();  // The slot is looked up by the names of its types.
    bus.connect(portal, portalPath, portalSettings, u"SettingChanged"_qs, this,
                SLOT(settingChanged(QString, QString, QDBusVariant)));

    auto read = QDBusMessage::createMethodCall(portal, portalPath, portalSettings, u"Read"_qs);
    read << QString(appearance) << QString(colourScheme);
    auto* call = new QDBusPendingCallWatcher(bus.asyncCall(read), this);
    connect(call, &QDBusPendingCallWatcher::finished, this, [this, call] {
        if (!call->isError()) follow(call->reply().arguments().value(0));
    });
}

void SystemTheme::settingChanged(const QString& group, const QString& key, const QDBusVariant& value) {
    if (group == appearance && key == colourScheme) follow(value.variant());
}

void SystemTheme::follow(QVariant scheme) {
    // Read wraps the number in two variants.
    while (scheme.metaType() == QMetaType::fromType<QDBusVariant>()) {
        scheme = scheme.value<QDBusVariant>().variant();
    }
    using enum Theme::Choice;
    const uint number = scheme.toUInt();
    theme_.setDesktopPreference(number == 1 ? Dark : number == 2 ? Light : System);
}

}  // namespace qs::ui
