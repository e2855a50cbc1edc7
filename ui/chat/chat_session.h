#pragma once

#include "chats/records.h"
#include "common/jobs.h"
#include "common/model.h"
#include "runtime/budget.h"
#include "runtime/cache_shelf.h"
#include "runtime/chat.h"

namespace qs::ui {

/// A loaded model, as it really runs.
struct Running {
    runtime::Setup setup;
    runtime::Budget budget;
    std::vector<bool> onGpu;  ///< For each of the file's tensors.
    runtime::Sampling defaults;
    std::weak_ptr<runtime::CacheShelf> shelf;
};

/// The Jinja source that replaces a file's template; empty for its own.
std::string templateSourceOf(const chats::Format& format);

/// The loaded model, which all chats share, and the reply that it is writing.
class ChatSession : public QObject {
    Q_OBJECT
public:
    enum class State : uint8_t { Unloaded, Loading, Ready, Replying };

    struct Request {
        std::vector<text::ChatMessage> messages;
        chats::Format format;
        runtime::ReplyOptions options;
        std::vector<runtime::TokenOdds> startOdds;
    };
    struct Outcome {
        runtime::Reply reply = {};
        std::vector<uint8_t> odds = {};       ///< Packed, of the whole message.
        std::optional<Failure> failure = {};  ///< If the GPU failed, the model is unloaded.
    };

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
    const runtime::ContextOptions& options() const { return loaded_.options; }

    /// Loads the model unless it is loaded so already; null frees it. A reply under way is stopped for
    /// another model, and left to end for other options. Each reply may name another pre-tokenizer.
    void use(ModelPtr model, const runtime::ContextOptions& options, const std::string& preTokenizer = {});
    /// Only while Ready. It ends in replyEnded(), unless it is abandoned.
    void reply(const Request& request);
    void stop();
    /// Gives the text so far, and is then ready for the next.
    void abandonReply();

signals:
    void stateChanged();
    void reloadAwaited();
    void loaded();
    void loadFailed(const qs::ui::Failure& failure);

    void promptSent(const qs::runtime::SentPrompt& prompt);
    void promptProgressed(int done, int total);
    /// The text since the last time, at a pace that leaves the processor to the model.
    void textArrived(const std::string& text);
    void cacheFilled();
    void replyEnded(const qs::ui::ChatSession::Outcome& outcome);

private:
    struct Target {
        ModelPtr model;
        runtime::ContextOptions options;
        bool operator==(const Target&) const = default;
    };
    struct Stream;
    using Engine = std::optional<runtime::Chat>;

    static Outcome write(runtime::Chat& chat, const Request& request, Stream& stream,
                         const Progress& progress);
    void setState(State state);
    void load();
    void drain();
    void finish(const Outcome& outcome);
    void becomeIdle();

    State state_ = State::Unloaded;
    Target wanted_;
    Target loaded_;
    std::string preTokenizer_;
    std::shared_ptr<const Running> running_;
    int cachedTokens_ = 0;
    std::shared_ptr<Stream> stream_;
    int frames_ = 0;
    QTimer drainTimer_;
    std::shared_ptr<Engine> engine_ = std::make_shared<Engine>();  ///< Only the lane's jobs look inside.
    JobLane lane_;
};

}  // namespace qs::ui
