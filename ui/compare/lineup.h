#pragma once

#include <QColor>

#include "ask/ask_all.h"
#include "common/jobs.h"
#include "common/model.h"
#include "compare/headers.h"

namespace qs::ui {

struct LineupDraft;
struct Services;

/// A variant as the window knows it.
struct Entry {
    ModelPtr model;
    graph::CacheTypes cache = {};

    /// Whether it is made of other files' tensors, and exists only in memory.
    bool isMix() const { return !model->file->sources().empty(); }
    compare::Variant variant() const { return {model->file, cache}; }
    bool operator==(const Entry&) const = default;
};
using Entries = std::vector<Entry>;

/// What the views of the Compare page share: the variants, what their headers tell, and how they are run.
/// The reference comes first, and the rest from most bits to fewest. A change takes effect a moment later,
/// when the headers have been read.
class Lineup : public QObject {
    Q_OBJECT
public:
    struct Headers {
        Entries entries = {};
        compare::Variants variants = {};
        std::vector<compare::Facts> facts = {};
        std::vector<compare::Difference> types = {};
        std::vector<compare::Difference> metadata = {};
        std::vector<ModelPtr> siblings = {};  ///< Of the model on show, whether or not they take part.
    };

    Lineup(Services& services, QObject* parent);

    const Headers& headers() const { return *headers_; }
    const std::shared_ptr<const Headers>& sharedHeaders() const { return headers_; }
    const Entries& entries() const { return headers_->entries; }
    size_t size() const { return entries().size(); }
    std::optional<size_t> indexOf(const Entry& entry) const;
    QString label(size_t index) const;
    /// A variant keeps its colour while others come and go.
    QColor colourOf(size_t index) const { return colours_[index]; }
    /// Why the model on show cannot be compared; else empty.
    const QString& refusal() const { return refusal_; }

    /// Starts afresh from this model and its siblings, unless it takes part already.
    void follow(const ModelPtr& model);
    /// Starts afresh from `variant` and its siblings, with this reference.
    void startPair(const ModelPtr& reference, const ModelPtr& variant);
    void add(const Entry& entry);
    void addFiles(const QStringList& paths);
    void addMix(const std::function<compare::Variant()>& make);
    void remove(const Entry& entry);
    void setCache(const Entry& entry, graph::CacheTypes cache);
    void makeReference(const Entry& entry);

    /// The variant that the tensor views are about.
    size_t selected() const { return selected_; }
    void select(size_t index);

    int contextLength() const { return contextLength_; }
    void setContextLength(int length);

    const std::vector<ask::Endpoint>& endpoints() const { return endpoints_; }
    void setEndpoints(std::vector<ask::Endpoint> endpoints);

    /// Its pre-tokenizer holds for measuring and blame too.
    const ask::Settings& settings() const { return settings_; }
    void setSettings(ask::Settings settings);

signals:
    /// Other entries, or another order. The next two follow it.
    void variantsChanged();
    void factsChanged();
    void selectionChanged();
    void endpointsChanged();
    void settingsChanged();
    void mixAdded();
    void failed(const QString& reason);

private:
    using Edit = std::function<void(LineupDraft&, const Progress&)>;
    void revise(Edit edit);
    std::vector<QColor> coloursFor(const Entries& others) const;
    void adopt(const LineupDraft& draft, std::shared_ptr<const Headers> headers);

    Services& services_;
    std::shared_ptr<const Headers> headers_ = std::make_shared<Headers>();
    std::vector<QColor> colours_;
    ModelPtr followed_;
    QString refusal_;
    bool referenceIsChosen_ = false;
    size_t selected_ = 0;
    int contextLength_ = 0;
    std::vector<ask::Endpoint> endpoints_;
    ask::Settings settings_;
    std::vector<Edit> edits_;  ///< Not yet in effect.
    JobLane lane_;
};

}  // namespace qs::ui
