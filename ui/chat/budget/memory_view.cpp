#include "chat/budget/memory_view.h"

#include <QEvent>

#include "chat/budget/figure_table.h"
#include "common/share_bar.h"
#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

using runtime::Pool;

struct Part {
    QString name;
    QString help;
    Token token;
    uint64_t (*bytes)(const Pool&);
    bool ours = true;
};

std::vector<Part> parts() {
    return {
        {MemoryView::tr("Weights"),
         MemoryView::tr(
             "The model's tensors. Those in RAM are read from the file, through the system's cache."),
         Token::Plot, [](const Pool& pool) { return pool.weights; }},
        {MemoryView::tr("KV cache"),
         MemoryView::tr("What the model remembers of each token. It grows with the context."), Token::Cache,
         [](const Pool& pool) { return pool.kv; }},
        {MemoryView::tr("Compute"), MemoryView::tr("Working space for reading a prompt and writing a reply."),
         Token::Compute, [](const Pool& pool) { return pool.compute; }},
        {MemoryView::tr("Overhead"), MemoryView::tr("This program, the tokenizer and the GPU's driver."),
         Token::Program, [](const Pool& pool) { return pool.overhead; }},
        {MemoryView::tr("Other programs"), MemoryView::tr("What the rest of the computer holds now."),
         Token::Others, [](const Pool& pool) { return pool.others; }, false},
        {MemoryView::tr("Free"), MemoryView::tr("What is left with the model loaded."), Token::Track,
         [](const Pool& pool) { return pool.free(); }, false},
    };
}

/// RAM, with what it lends to the GPU divided among the parts.
Pool merged(Pool ram, const Pool& vram) {
    ram.weights += vram.weights;
    ram.kv += vram.kv;
    ram.compute += vram.compute;
    ram.overhead += vram.overhead;
    ram.lent = 0;
    return ram;
}

}  // namespace

class MemoryView::Gauge : public QWidget {
public:
    explicit Gauge(const QString& accessibleName) {
        bar_->setAccessibleName(accessibleName);
        QHBoxLayout* top = makeRow();
        top->addWidget(name_, 1);
        top->addWidget(amount_);
        QVBoxLayout* column = makeColumn(this, 0, 3);
        column->addLayout(top);
        column->addWidget(bar_);
    }

    void setPool(const QString& name, const Pool& pool) {
        const bool known = pool.capacity > 0;
        name_->setText(name);
        amount_->setText(known
                             ? MemoryView::tr("%1 / %2").arg(bytesText(pool.used()), bytesText(pool.capacity))
                             : bytesText(pool.used()));
        changeRole(amount_, known && pool.excess() > 0 ? "danger" : "");
        bar_->setAccessibleDescription(amount_->text());

        std::vector<ShareBar::Share> shares;
        for (const Part& part : parts()) {
            const uint64_t bytes = part.bytes(pool);
            if (bytes == 0) continue;
            // Other programs come first, so that our parts grow from a fixed edge.
            shares.insert(part.token == Token::Others ? shares.begin() : shares.end(),
                          {bytes, colour(part.token), joinFacts({part.name, bytesText(bytes)})});
        }
        bar_->setShares(std::move(shares), known ? pool.capacity : UINT64_MAX);
    }

private:
    QLabel* name_ = makeLine();
    QLabel* amount_ = makeLabel();
    ShareBar* bar_ = new ShareBar;
};

MemoryView::MemoryView()
    : vram_(new Gauge(tr("Planned VRAM"))), ram_(new Gauge(tr("Planned RAM"))), table_(new FigureTable) {
    vram_->setToolTip(plainToolTip(tr("The graphics card's own memory.")));
    for (const Part& part : parts()) table_->addRow(part.name, part.help, part.token);
    QVBoxLayout* column = makeColumn(this, 0, 4);
    column->addWidget(vram_);
    column->addWidget(ram_);
    column->addWidget(table_);
}

void MemoryView::setBudget(const runtime::Budget& budget, bool withGpu) {
    budget_ = budget;
    withGpu_ = withGpu;
    const bool shared = withGpu && budget.device && budget.device->sharesRam();
    vram_->setVisible(withGpu && !shared);
    vram_->setPool(tr("VRAM"), budget.vram);
    ram_->setPool(shared ? tr("RAM, shared") : tr("RAM"),
                  shared ? merged(budget.ram, budget.vram) : budget.ram);

    table_->setHeadings(shared    ? tr("GPU")
                        : withGpu ? tr("VRAM")
                                  : QString(),
                        shared ? tr("CPU") : tr("RAM"));
    int row = 0;
    for (const Part& part : parts()) {
        table_->setFigures(row++, shared && !part.ours ? QString() : bytesText(part.bytes(budget.vram)),
                           bytesText(part.bytes(budget.ram)));
    }
}

void MemoryView::changeEvent(QEvent* event) {
    // The bars hold their colours.
    if (event->type() == QEvent::PaletteChange && budget_.layers > 0) setBudget(budget_, withGpu_);
}

}  // namespace qs::ui
