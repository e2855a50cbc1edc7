#include "chat/budget/where_line.h"

#include "chat/chat_session.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "cpu/dispatch.h"

namespace qs::ui {

WhereLine::WhereLine(const ChatSession& session) : session_(session), text_(makeParagraph({}, "figure")) {
    setRole(this, "status");
    text_->setObjectName("whereItRuns");
    QVBoxLayout* column = makeColumn(this);
    column->setContentsMargins(gap, 3, gap, 4);
    column->addWidget(text_);
    connect(&session, &ChatSession::stateChanged, this, &WhereLine::refresh);
    connect(&session, &ChatSession::reloadAwaited, this, &WhereLine::refresh);
    refresh();
}

void WhereLine::refresh() {
    const auto& running = session_.running();
    const bool hasReason = running && !running->setup.whyCpu.empty();
    setToolTip(hasReason ? plainToolTip(fromUtf8(running->setup.whyCpu)) : QString());
    if (!running)
        return text_->setText(session_.state() == ChatSession::State::Loading ? tr("Loading…")
                                                                              : tr("Not loaded."));
    QString text =
        running->setup.device
            ? fromUtf8(running->setup.describe())
            : tr("Running on the CPU, with %1 kernels.").arg(fromUtf8(cpu::defaultKernelSet().name));
    if (session_.awaitsReload()) text += u' ' + tr("The new setting applies after this reply.");
    text_->setText(text);
}

}  // namespace qs::ui
