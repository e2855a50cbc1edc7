#include "chat/chat_session.h"

#include <mutex>

#include "chats/packed_odds.h"
#include "common/texts.h"

namespace qs::ui {
namespace {

// The model waits for whichever of its threads a frame displaces.
constexpr int frameMilliseconds = 66;
constexpr int framesPerCount = 5;
constexpr int keptAlternatives = 5;
constexpr float leastKeptProbability = 0.001F;

std::shared_ptr<const Running> describe(const runtime::Chat& chat,
                                        const std::shared_ptr<const gguf::File>& file,
                                        const MemoryStatus& before) {
    const runtime::Setup& setup = chat.setup();
    runtime::Machine machine{before};
    if (setup.device) machine.devices = {*setup.device};
    const runtime::Budgeter budgeter(file);
    const runtime::Budget budget = budgeter.plan(setup.options, machine);
    return std::make_shared<const Running>(
        Running{setup, budget, budgeter.onGpu(budget.gpuLayers, budget.options.cpuExperts.value_or(0)),
                runtime::defaultSampling(file->metadata()), chat.shelf()});
}

/// Of a message that had `offset` bytes before the reply's.
std::vector<uint8_t> packedOdds(std::vector<runtime::TokenOdds> all, const runtime::Reply& reply,
                                size_t offset) {
    for (runtime::TokenOdds odds : reply.odds) {
        odds.begin += offset;
        odds.end += offset;
        std::erase_if(odds.alternatives,
                      [](const auto& each) { return each.probability < leastKeptProbability; });
        all.push_back(std::move(odds));
    }
    return chats::packOdds(all);
}

}  // namespace

std::string templateSourceOf(const chats::Format& format) {
    return format.templateSource.empty()
               ? std::string(text::builtinTemplate(format.templateName).value_or(""))
               : format.templateSource;
}

/// What the generating thread has produced and the UI thread has not yet taken.
struct ChatSession::Stream {
    struct News {
        std::optional<runtime::SentPrompt> prompt;
        std::string text;
        int promptDone = 0;
        int promptTotal = 0;
        int cachedTokens = 0;
    };
    std::mutex mutex;
    News news;
};

ChatSession::ChatSession(Jobs& jobs, QObject* parent) : QObject(parent), lane_(jobs) {
    connect(&drainTimer_, &QTimer::timeout, this, &ChatSession::drain);
}

void ChatSession::setState(State state) {
    state_ = state;
    emit stateChanged();
}

void ChatSession::use(ModelPtr model, const runtime::ContextOptions& options,
                      const std::string& preTokenizer) {
    wanted_ = {std::move(model), options};
    const bool loadsWrongly =
        std::exchange(preTokenizer_, preTokenizer) != preTokenizer && state_ == State::Loading;
    if (state_ == State::Replying) {
        if (wanted_.model != loaded_.model) stop();
        return emit reloadAwaited();
    }
    if (wanted_ != loaded_ || loadsWrongly || (state_ == State::Unloaded && wanted_.model)) load();
}

void ChatSession::load() {
    loaded_ = wanted_;
    running_.reset();
    cachedTokens_ = 0;
    lane_.start(
        loaded_.model ? tr("Loading the model…") : QString(),
        [engine = engine_, target = loaded_,
         preTokenizer = preTokenizer_](const Progress& progress) -> std::shared_ptr<const Running> {
            engine->reset();
            if (!target.model) return nullptr;
            const auto& file = target.model->file;
            file->throwIfChanged();
            const MemoryStatus before = memoryStatus();
            return describe(
                engine->emplace(file, runtime::ChatOptions{target.options, preTokenizer}, progress), file,
                before);
        },
        [this](const std::shared_ptr<const Running>& running) {
            running_ = running;
            if (running) emit loaded();
            setState(running ? State::Ready : State::Unloaded);
        },
        [this](const Failure& failure) {
            setState(State::Unloaded);
            emit loadFailed(failure);
        });
    setState(loaded_.model ? State::Loading : State::Unloaded);
}

void ChatSession::reply(const Request& request) {
    stream_ = std::make_shared<Stream>();
    lane_.start(
        tr("Reading the prompt…"),
        [engine = engine_, stream = stream_, request](const Progress& progress) {
            return write(engine->value(), request, *stream, progress);
        },
        [this](const Outcome& outcome) { finish(outcome); },
        [this](const Failure& failure) {
            const bool stopped = failure.kind == Failure::Kind::Cancelled;
            finish({.reply = {.finish = runtime::Finish::Stopped},
                    .failure = stopped ? std::nullopt : std::optional(failure)});
        });
    frames_ = 0;
    drainTimer_.start(frameMilliseconds);
    setState(State::Replying);
}

ChatSession::Outcome ChatSession::write(runtime::Chat& chat, const Request& request, Stream& stream,
                                        const Progress& progress) {
    const std::string reading = tr("Reading the prompt…").toStdString();
    const std::string writing = tr("Writing a reply…").toStdString();
    const auto tell = [&](const auto& change) {
        const std::lock_guard lock(stream.mutex);
        change(stream.news);
    };
    runtime::ReplyOptions options = request.options;
    for (const runtime::TokenOdds& odds : request.startOdds) options.start.tokens.push_back(odds.token);
    options.alternatives = keptAlternatives;
    options.foldsSystem = request.format.foldsSystem;
    options.stop = progress.stop;
    size_t offset = options.start.text.size();
    options.onSent = [&](const runtime::SentPrompt& prompt) {
        offset += prompt.openedThinking.size();
        tell([&](Stream::News& news) { news.prompt = prompt; });
    };
    options.onPrompt = [&](int done, int total) {
        progress.onUpdate(reading, done, total);
        tell([&](Stream::News& news) {
            news.promptDone = done;
            news.promptTotal = total;
            news.cachedTokens = chat.cachedTokens();
        });
    };
    options.onText = [&](std::string_view text) {
        progress.onUpdate(writing, 0, 0);
        tell([&](Stream::News& news) {
            news.text += text;
            news.cachedTokens = chat.cachedTokens();
        });
    };

    Outcome outcome;
    try {
        chat.setFormat(request.format.preTokenizer, templateSourceOf(request.format));
        outcome.reply = chat.reply(request.messages, options);
    } catch (const runtime::InterruptedReply& interrupted) {
        outcome = {.reply = interrupted.partial, .failure = currentFailure()};
    }
    if (!outcome.reply.text.empty()) outcome.odds = packedOdds(request.startOdds, outcome.reply, offset);
    outcome.reply.odds = {};
    return outcome;
}

void ChatSession::stop() {
    if (state_ == State::Replying) lane_.cancel();
}

void ChatSession::abandonReply() {
    if (state_ != State::Replying) return;
    lane_.abandon();
    drain();
    becomeIdle();
}

void ChatSession::drain() {
    Stream::News news;
    {
        const std::lock_guard lock(stream_->mutex);
        std::swap(news, stream_->news);
    }
    if (news.prompt) emit promptSent(*news.prompt);
    if (news.promptTotal > 0) emit promptProgressed(news.promptDone, news.promptTotal);
    if (news.cachedTokens > 0) cachedTokens_ = news.cachedTokens;
    if (frames_++ % framesPerCount == 0) emit cacheFilled();
    if (!news.text.empty()) emit textArrived(news.text);
}

void ChatSession::finish(const Outcome& outcome) {
    drain();
    emit replyEnded(outcome);
    if (outcome.failure && outcome.failure->kind == Failure::Kind::Gpu && wanted_.model == loaded_.model)
        wanted_ = {};
    becomeIdle();
}

void ChatSession::becomeIdle() {
    drainTimer_.stop();
    if (wanted_ != loaded_) return load();
    setState(State::Ready);
}

}  // namespace qs::ui
