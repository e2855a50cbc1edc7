#include "chat/chat_session.h"

#include <QElapsedTimer>
#include <mutex>

#include "common/texts.h"

namespace qs::ui {
namespace {

constexpr int frameMilliseconds = 33;

struct Loaded {
    int contextLength = 0;
    runtime::Sampling defaults;
};

runtime::ChatOptions chatOptions(const LoadSettings& settings) {
    runtime::ChatOptions options;
    options.context.length = settings.contextLength;
    options.preTokenizer = settings.preTokenizer.toStdString();
    options.chatTemplate = text::builtinTemplate(settings.builtinTemplate.toStdString()).value_or("");
    return options;
}

}  // namespace

/// What the generating thread has produced and the UI thread has not yet taken.
struct ChatSession::Stream {
    struct News {
        std::string text;
        int promptDone = 0;
        int promptTotal = 0;
    };
    std::mutex mutex;
    News news;
};

ChatSession::ChatSession(Jobs& jobs) : lane_(jobs) {
    connect(&drainTimer_, &QTimer::timeout, this, &ChatSession::drain);
}

void ChatSession::setState(State state) {
    state_ = state;
    emit stateChanged();
}

void ChatSession::use(ModelPtr model, const LoadSettings& settings) {
    wanted_ = {std::move(model), settings};
    if (wanted_ == loaded_ && (state_ != State::Unloaded || !wanted_.model)) return;
    if (state_ == State::Replying) return stop();
    load();
}

void ChatSession::load() {
    loaded_ = wanted_;
    contextLength_ = 0;
    lane_.start(
        loaded_.model ? tr("Loading the model…") : QString(),
        [engine = engine_, target = loaded_](const Progress& progress) -> std::optional<Loaded> {
            engine->reset();
            if (!target.model) return std::nullopt;
            const auto& file = target.model->file;
            file->throwIfChanged();
            const runtime::Chat& chat = engine->emplace(file, chatOptions(target.settings), progress);
            return Loaded{chat.contextLength(), runtime::defaultSampling(file->metadata())};
        },
        [this](const std::optional<Loaded>& result) {
            if (!result) return;
            contextLength_ = result->contextLength;
            emit loaded(result->defaults);
            setState(State::Ready);
        },
        [this](const Failure& failure) {
            setState(State::Unloaded);
            emit loadFailed(failure);
        });
    setState(loaded_.model ? State::Loading : State::Unloaded);
}

void ChatSession::send(const QString& message, const QString& systemPrompt,
                       const runtime::Sampling& sampling) {
    if (state_ != State::Ready) return;
    messages_.push_back({"user", message.toStdString()});
    std::vector<text::ChatMessage> prompt = messages_;
    if (!systemPrompt.trimmed().isEmpty())
        prompt.insert(prompt.begin(), {"system", systemPrompt.toStdString()});
    messages_.push_back({"assistant", {}});
    stream_ = std::make_shared<Stream>();

    lane_.start(
        tr("Reading the prompt…"),
        [engine = engine_, stream = stream_, prompt, sampling,
         reading = tr("Reading the prompt…").toStdString(),
         writing = tr("Writing a reply…").toStdString()](const Progress& progress) {
            runtime::ReplyOptions options;
            options.sampling = sampling;
            options.stop = progress.stop;
            options.onPrompt = [&](int done, int total) {
                progress.onUpdate(reading, done, total);
                const std::lock_guard lock(stream->mutex);
                stream->news.promptDone = done;
                stream->news.promptTotal = total;
            };
            options.onText = [&](std::string_view text) {
                progress.onUpdate(writing, 0, 0);
                const std::lock_guard lock(stream->mutex);
                stream->news.text += text;
            };
            return engine->value().reply(prompt, options);
        },
        [this](const runtime::Reply& reply) { finishTurn(reply); },
        [this](const Failure& failure) { failTurn(failure); });
    drainTimer_.start(frameMilliseconds);
    emit turnStarted(message);
    setState(State::Replying);
}

void ChatSession::stop() {
    if (state_ == State::Replying) lane_.cancel();
}

void ChatSession::clear() {
    messages_.clear();
    if (state_ != State::Replying) return;
    lane_.abandon();
    becomeIdle();
}

void ChatSession::drain() {
    Stream::News news;
    {
        const std::lock_guard lock(stream_->mutex);
        std::swap(news, stream_->news);
    }
    if (news.promptTotal > 0) emit promptProgressed(news.promptDone, news.promptTotal);
    if (news.text.empty()) return;
    messages_.back().content += news.text;

    // Qt lays a paragraph out whole, so an endless one gets fewer updates instead of all of the UI's time.
    QElapsedTimer cost;
    cost.start();
    emit textArrived(fromUtf8(news.text));
    drainTimer_.setInterval(std::max(frameMilliseconds, 8 * static_cast<int>(cost.elapsed())));
}

void ChatSession::finishTurn(const runtime::Reply& reply) {
    if (reply.finish == runtime::Finish::Stopped && reply.text.empty()) {
        return failTurn({Failure::Kind::Cancelled, {}});
    }
    drain();
    emit turnFinished(reply);
    becomeIdle();
}

void ChatSession::failTurn(const Failure& failure) {
    drain();
    if (messages_.back().content.empty()) {
        messages_.pop_back();
        const QString message = fromUtf8(messages_.back().content);
        messages_.pop_back();
        emit turnWithdrawn(message, failure);
    } else {
        emit turnBroken(failure);
    }
    becomeIdle();
}

void ChatSession::becomeIdle() {
    drainTimer_.stop();
    if (wanted_ != loaded_) return load();
    setState(State::Ready);
}

}  // namespace qs::ui
