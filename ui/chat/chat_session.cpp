#include "chat/chat_session.h"

#include <QElapsedTimer>
#include <mutex>

#include "common/texts.h"

namespace qs::ui {
namespace {

constexpr int frameMilliseconds = 33;

std::shared_ptr<const Running> describe(const runtime::Chat& chat,
                                        const std::shared_ptr<const gguf::File>& file,
                                        const MemoryStatus& before) {
    const runtime::Setup& setup = chat.setup();
    runtime::Machine machine{before};
    if (setup.device) machine.devices = {*setup.device};
    const runtime::Budgeter budgeter(file);
    const runtime::Budget budget = budgeter.plan(setup.options, machine);
    return std::make_shared<const Running>(
        Running{setup, budget, budgeter.onGpu(budget.gpuLayers), runtime::defaultSampling(file->metadata())});
}

runtime::ChatOptions chatOptions(const LoadSettings& settings) {
    runtime::ChatOptions options;
    options.context = settings.context;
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

void ChatSession::use(ModelPtr model, const LoadSettings& settings) {
    wanted_ = {std::move(model), settings};
    if (state_ == State::Replying) {
        if (wanted_.model != loaded_.model) stop();
        return emit reloadAwaited();
    }
    if (wanted_ != loaded_ || (state_ == State::Unloaded && wanted_.model)) load();
}

void ChatSession::load() {
    loaded_ = wanted_;
    running_.reset();
    cachedTokens_ = 0;
    lane_.start(
        loaded_.model ? tr("Loading the model…") : QString(),
        [engine = engine_, target = loaded_](const Progress& progress) -> std::shared_ptr<const Running> {
            engine->reset();
            if (!target.model) return nullptr;
            const auto& file = target.model->file;
            file->throwIfChanged();
            const MemoryStatus before = memoryStatus();
            return describe(engine->emplace(file, chatOptions(target.settings), progress), file, before);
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
            runtime::Chat& chat = engine->value();
            runtime::ReplyOptions options;
            options.sampling = sampling;
            options.stop = progress.stop;
            options.onPrompt = [&](int done, int total) {
                progress.onUpdate(reading, done, total);
                const std::lock_guard lock(stream->mutex);
                stream->news.promptDone = done;
                stream->news.promptTotal = total;
                stream->news.cachedTokens = chat.cachedTokens();
            };
            options.onText = [&](std::string_view text) {
                progress.onUpdate(writing, 0, 0);
                const std::lock_guard lock(stream->mutex);
                stream->news.text += text;
                stream->news.cachedTokens = chat.cachedTokens();
            };
            return chat.reply(prompt, options);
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
    cachedTokens_ = 0;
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
    if (news.cachedTokens > 0) {
        cachedTokens_ = news.cachedTokens;
        emit cacheFilled(cachedTokens_);
    }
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
    if (failure.kind == Failure::Kind::Gpu && wanted_.model == loaded_.model) wanted_ = {};
    becomeIdle();
}

void ChatSession::becomeIdle() {
    drainTimer_.stop();
    if (wanted_ != loaded_) return load();
    setState(State::Ready);
}

}  // namespace qs::ui
