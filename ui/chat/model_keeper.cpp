#include "chat/model_keeper.h"

#include <QEvent>

#include "common/notice.h"
#include "common/texts.h"
#include "common/workspace.h"

namespace qs::ui {
namespace {

using enum ChatSession::State;

QStringList toList(const std::vector<std::string>& names) {
    QStringList list;
    for (const std::string& name : names) list << fromUtf8(name);
    return list;
}

bool isOfMemoryOrGpu(const Failure& failure) {
    return failure.kind == Failure::Kind::Gpu || failure.kind == Failure::Kind::OutOfMemory;
}

}  // namespace

ModelKeeper::ModelKeeper(Workspace& workspace, ChatSession& session, Planner& planner, Dialogue& dialogue,
                         QWidget* page)
    : QObject(page),
      workspace_(workspace),
      session_(session),
      planner_(planner),
      dialogue_(dialogue),
      page_(page),
      notice_(new Notice(u"chatNotice"_qs, Notice::Dismissal::Never)),
      engineNotice_(new Notice(u"engineNotice"_qs, Notice::Dismissal::ByUser)) {
    page->installEventFilter(this);
    followSession();
    followPlanner();
    connect(&workspace, &Workspace::currentChanged, this, &ModelKeeper::changeModel);
    connect(&dialogue, &Dialogue::settingsChanged, this, [this] {
        if (dialogue_.format().preTokenizer != preTokenizer_) useModel();
    });
    connect(&dialogue, &Dialogue::opened, this, [this] {
        recovering_ = false;
        if (session_.state() == Ready) notice_->hide();
    });
    connect(&dialogue.replier(), &Replier::failed, this, [this](const Failure& failure, bool hasText) {
        if (!hasText || isOfMemoryOrGpu(failure)) showFailure(failure);
    });
}

bool ModelKeeper::hasNoModel() const {
    return session_.state() == Unloaded && !planner_.isDeciding();
}

void ModelKeeper::followSession() {
    connect(&session_, &ChatSession::stateChanged, this, &ModelKeeper::settle);
    connect(&session_, &ChatSession::loaded, this, [this] {
        const QStringList notices = toList(session_.running()->setup.notices);
        if (notices.isEmpty()) return engineNotice_->hide();
        engineNotice_->say(notices.join(u'\n'));
    });
    connect(&session_, &ChatSession::loadFailed, this, [this](const Failure& failure) {
        recovering_ = false;
        showFailure({failure.kind, tr("Chat is not available. %1").arg(failure.text)});
        if (failure.kind == Failure::Kind::Cancelled) {
            notice_->say(tr("Loading was cancelled."));
            notice_->offer(tr("Load the model"), [this](const QString&) { planner_.refit(); });
        } else if (failure.kind == Failure::Kind::Other && planner_.budget() &&
                   !planner_.budget()->estimated) {
            offerLoads(failure);
        }
    });
}

void ModelKeeper::followPlanner() {
    connect(&planner_, &Planner::decided, this, [this](const runtime::ContextOptions& options) {
        // The notice already says why this file cannot run, and no setting changes that.
        if (decided_ && planner_.budget() && planner_.budget()->estimated) return settle();
        decided_ = options;
        useModel();
        settle();
    });
    connect(&planner_, &Planner::refused, this, [this](const QString& reason) {
        recovering_ = false;
        settle();
        if (session_.state() != Unloaded) return;
        notice_->say(tr("The model was not loaded. %1").arg(reason));
        notice_->offer(tr("Check again"), [this](const QString&) { planner_.refit(); });
    });
}

bool ModelKeeper::eventFilter(QObject*, QEvent* event) {
    if (event->type() != QEvent::Show && event->type() != QEvent::Hide) return false;
    planner_.watch().setWatched(event->type() == QEvent::Show);
    if (event->type() == QEvent::Hide || event->spontaneous()) return false;
    planner_.watch().refresh();
    if (session_.state() == Unloaded) planner_.refit();
    settle();
    return false;
}

void ModelKeeper::changeModel() {
    decided_.reset();
    recovering_ = false;
    notice_->hide();
    engineNotice_->hide();
    dialogue_.setModel(workspace_.current());
    planner_.setModel(workspace_.current());
    session_.use(nullptr, {});
    if (page_->isVisible()) planner_.refit();
    settle();
}

void ModelKeeper::useModel() {
    preTokenizer_ = dialogue_.format().preTokenizer;
    if (decided_) session_.use(workspace_.current(), *decided_, preTokenizer_);
}

void ModelKeeper::settle() {
    const ChatSession::State state = session_.state();
    if (state == Loading || state == Replying) notice_->hide();
    emit changed();
    // Not from inside the session's own signal.
    if (state == Ready && !planner_.isDeciding() && std::exchange(recovering_, false))
        QTimer::singleShot(0, this, &ModelKeeper::recovered);
}

void ModelKeeper::showFailure(const Failure& failure) {
    notice_->say(failure.text);
    if (isOfMemoryOrGpu(failure)) return offerLoads(failure);
    offerFormats(failure);
}

void ModelKeeper::offerFormats(const Failure& failure) {
    const auto offer = [this](const QString& caption, const std::vector<std::string>& choices, auto change) {
        notice_->offer(
            caption,
            [this, change](const QString& choice) {
                chats::Format format = dialogue_.format();
                change(format, choice.toStdString());
                dialogue_.setFormat(format);
            },
            toList(choices));
    };
    using chats::Format;
    if (failure.kind == Failure::Kind::PreTokenizer) {
        offer(tr("Use this pre-tokenizer"), text::preTokenizerNames(),
              [](Format& format, const std::string& name) { format.preTokenizer = name; });
    } else if (failure.kind == Failure::Kind::Template) {
        if (!dialogue_.chat()->header.settings.systemPrompt.empty() && !dialogue_.format().foldsSystem)
            offer(tr("Merge the system prompt"), {},
                  [](Format& format, const std::string&) { format.foldsSystem = true; });
        offer(tr("Use this built-in template"), text::builtinTemplateNames(),
              [](Format& format, const std::string& name) {
                  format.templateName = name;
                  format.templateSource.clear();
              });
    }
}

void ModelKeeper::offerLoads(const Failure& failure) {
    const auto offer = [this](const QString& caption, auto change) {
        notice_->offer(caption, [this, change](const QString&) {
            recovering_ = true;
            change();
            planner_.refit();
            settle();
        });
    };
    offer(tr("Try again"), [] {});
    const runtime::ContextOptions failed = session_.options();
    if (failure.kind == Failure::Kind::Gpu) {
        const int fewer = failed.gpuLayers.value_or(0) * 3 / 4;
        if (fewer > 0) offer(tr("Use fewer layers"), [this, fewer] { planner_.chooseLayers(fewer); });
        offer(tr("Use the CPU"), [this] { planner_.chooseDevice(std::nullopt); });
    } else if (failure.kind == Failure::Kind::OutOfMemory && failed.length > 1) {
        offer(tr("Halve the context"),
              [this, shorter = failed.length / 2] { planner_.chooseLength(shorter); });
    }
}

}  // namespace qs::ui
