#pragma once

#include "common/jobs.h"
#include "common/model.h"
#include "runtime/budget.h"
#include "runtime/chat.h"

namespace qs::ui {

/// What a model is loaded with. A change to any of it means loading again.
struct LoadSettings {
    runtime::ContextOptions context;
    QString preTokenizer;  ///< Empty for the file's own.
    QString builtinTemplate;
    bool operator==(const LoadSettings&) const = default;
};

/// A loaded model, as it really runs.
struct Running {
    runtime::Setup setup;
    runtime::Budget budget;
    std::vector<bool> onGpu;  ///< For each of the file's tensors.
    runtime::Sampling defaults;
};

/// A conversation and the engine that answers it. The conversation stays when the model changes.
class ChatSession : public QObject {
    Q_OBJECT
public:
    enum class State : uint8_t { Unloaded, Loading, Ready, Replying };

    ChatSession(Jobs& jobs, QObject* parent);

    State state() const { return state_; }
    /// Whether no model is on its way into memory or out of it.
    bool isSettled() const { return running_ || !lane_.busy(); }
    /// Whether another setting waits for the reply to end.
    bool awaitsReload() const { return state_ == State::Replying && wanted_ != loaded_; }
    /// Null unless the state is Ready or Replying.
    const std::shared_ptr<const Running>& running() const { return running_; }
    /// These describe the loaded model.
    int contextLength() const { return running_ ? running_->setup.options.length : 0; }
    int cachedTokens() const { return cachedTokens_; }
    const ModelPtr& model() const { return loaded_.model; }
    const LoadSettings& settings() const { return loaded_.settings; }

    /// Loads the model unless it is loaded so already; null frees it. A reply under way is stopped for
    /// another model, and left to end for other settings.
    void use(ModelPtr model, const LoadSettings& settings);
    /// Does nothing unless the state is Ready.
    void send(const QString& message, const QString& systemPrompt, const runtime::Sampling& sampling);
    void stop();
    void clear();

signals:
    void stateChanged();
    void reloadAwaited();
    void loaded();
    void loadFailed(const qs::ui::Failure& failure);

    void turnStarted(const QString& message);
    void promptProgressed(int done, int total);
    /// The text since the last time, at a pace that leaves the window time for everything else.
    void textArrived(const QString& text);
    void cacheFilled(int tokens);
    void turnFinished(const qs::runtime::Reply& reply);
    /// The reply broke off. What there is of it stays in the conversation. If the GPU failed, here or in
    /// turnWithdrawn(), the model is unloaded.
    void turnBroken(const qs::ui::Failure& failure);
    /// The turn ended before any reply, and is no part of the conversation.
    void turnWithdrawn(const QString& message, const qs::ui::Failure& failure);

private:
    struct Target {
        ModelPtr model;
        LoadSettings settings;
        bool operator==(const Target&) const = default;
    };
    struct Stream;
    using Engine = std::optional<runtime::Chat>;

    void setState(State state);
    void load();
    void drain();
    void finishTurn(const runtime::Reply& reply);
    void failTurn(const Failure& failure);
    void becomeIdle();

    State state_ = State::Unloaded;
    Target wanted_;
    Target loaded_;
    std::shared_ptr<const Running> running_;
    int cachedTokens_ = 0;
    std::vector<text::ChatMessage> messages_;  ///< Without the system prompt.
    std::shared_ptr<Stream> stream_;
    QTimer drainTimer_;
    std::shared_ptr<Engine> engine_ = std::make_shared<Engine>();  ///< Only the lane's jobs look inside.
    JobLane lane_;
};

}  // namespace qs::ui
