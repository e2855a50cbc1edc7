#pragma once

#include "common/jobs.h"
#include "common/model.h"

namespace qs::ui {

class Exploration;
class ShownImportance;
struct LoadedMatrix;

/// The importance that the Explore page shows: that of the file itself if it is a matrix, and else that of
/// the one last loaded, for each model that it fits.
class ImportanceOverlay : public QObject {
    Q_OBJECT
public:
    /// Make it before the views, so that none of them sees a new model with the old one's importance.
    ImportanceOverlay(Exploration& exploration, QObject* parent);

    /// Null if there is none for the file on show.
    const std::shared_ptr<const ShownImportance>& shown() const { return shown_; }
    /// Whether shown() may be about to change.
    bool isLoading() const { return loading_; }

    /// Keeps the matrix that it has if this one cannot be used.
    void load(const QString& path);
    void unload();

signals:
    void changed();
    /// After changed(), for a matrix that the user has asked to see.
    void loaded();
    void warned(const QString& text);

private:
    using Shown = std::shared_ptr<const ShownImportance>;

    void follow();
    void start(const std::function<Shown()>& work, const std::function<void()>& then);
    void settle(Shown shown);

    Exploration& exploration_;
    std::shared_ptr<const LoadedMatrix> chosen_;
    Shown shown_;
    bool loading_ = false;
    JobLane lane_;
};

}  // namespace qs::ui
