#pragma once

#include <filesystem>

#include "common/jobs.h"

namespace qs::ui {

class Settings;

/// Asks where a file should go and writes it in the background. Several may be under way at once.
class Saver : public QObject {
    Q_OBJECT
public:
    using Write = std::function<void(const std::filesystem::path& output, const Progress& progress)>;

    Saver(Jobs& jobs, Settings& settings, QWidget* parent);

    /// `stem` may be any text, and is made into a file name. `kind` is like "NumPy array".
    void save(const QString& stem, const QString& suffix, const QString& kind, const Write& write);

signals:
    void saved(const QString& fileName);
    void failed(const QString& reason);

private:
    void start(const QString& path, const Write& write);

    Jobs& jobs_;
    Settings& settings_;
    QWidget* owner_;
};

}  // namespace qs::ui
