#include "chat/budget/live_view.h"

#include "chat/budget/figure_table.h"
#include "chat/budget/live_chart.h"
#include "chat/budget/machine_watch.h"
#include "chat/chat_session.h"
#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

enum Row : uint8_t { Vram, Ram, Cache, Shelf };

}  // namespace

LiveView::LiveView(const ChatSession& session, const MachineWatch& watch)
    : table_(new FigureTable(tr("Live"))), chart_(new LiveChart) {
    table_->addRow(tr("VRAM"), tr("What this program holds on the GPU."), Token::Plot);
    table_->addRow(tr("RAM"), tr("What this program holds in RAM. Weights count once they have been read."),
                   Token::Program);
    table_->addRow(tr("Cache fill"), tr("The tokens in the KV cache, and the most that it can take."),
                   Token::Cache);
    table_->addRow(tr("Other chats"),
                   tr("The caches of recent chats, kept in spare RAM so that going back to one is quick."),
                   Token::Others);
    table_->setRowShown(Shelf, false);
    table_->setHeadings(tr("Measured"), tr("Planned"));
    table_->setRowShown(Vram, false);

    QVBoxLayout* column = makeColumn(this, 0, 4);
    column->addWidget(table_);
    column->addWidget(chart_, 1);
    const auto forgetUnloaded = [this, &session] {
        if (session.running()) return;
        table_->setRowShown(Shelf, false);
        for (const Row row : {Vram, Ram, Cache}) table_->setFigures(row, u"–"_qs, u"–"_qs);
    };
    connect(&session, &ChatSession::stateChanged, this, forgetUnloaded);
    connect(&watch, &MachineWatch::sampled, this, &LiveView::showSample);
    forgetUnloaded();
}

void LiveView::showSample(const MemorySample& sample) {
    chart_->add(sample);
    table_->setRowShown(Vram, sample.vram.has_value());
    if (sample.vram)
        table_->setFigures(Vram, bytesText(sample.vram->measured), bytesText(sample.vram->planned));
    table_->setFigures(Ram, bytesText(sample.ram.measured), bytesText(sample.ram.planned));
    table_->setRowShown(Shelf, sample.shelved > 0);
    table_->setFigures(Shelf, bytesText(sample.shelved), {});
    table_->setFigures(Cache, numberText(sample.cachedTokens), numberText(sample.contextLength));
}

}  // namespace qs::ui
