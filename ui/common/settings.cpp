#include "common/settings.h"

namespace qs::ui {
namespace {
constexpr const char* versionKey = "formatVersion";
}

Settings::Settings(const QString& file)
    : store_(file, QSettings::IniFormat), understood_(store_.value(versionKey).toInt() <= formatVersion) {}

QVariant Settings::value(QAnyStringView key) const {
    return understood_ ? store_.value(key) : QVariant();
}

void Settings::setValue(QAnyStringView key, const QVariant& value) {
    if (!understood_) return;
    store_.setValue(versionKey, formatVersion);
    store_.setValue(key, value);
}

}  // namespace qs::ui
