#pragma once

#include <QSettings>

namespace qs::ui {

/// The window's preferences. A file in a newer format is neither read nor changed.
class Settings {
public:
    static constexpr int formatVersion = 1;

    explicit Settings(const QString& file);

    QVariant value(QAnyStringView key) const;
    void setValue(QAnyStringView key, const QVariant& value);

private:
    QSettings store_;
    bool understood_;
};

}  // namespace qs::ui
