#include "compare/tensors/blame_tab.h"

#include <QMenu>

#include "ask/local.h"
#include "common/segments.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "compare/ask/asker.h"
#include "compare/numbers.h"
#include "compare/parts.h"
#include "compare/tensors/amount_view.h"
#include "compare/tensors/repairs_pane.h"

namespace qs::ui {
namespace {

enum Subject : uint8_t { OverText, AtToken };

QList<TableColumn> tableColumns() {
    return {{.title = BlameTab::tr("Tensor"), .digits = 26, .fixedFont = true, .stretches = true},
            {BlameTab::tr("Type"), 9},
            {BlameTab::tr("Effect"), 16,
             BlameTab::tr("What the reference loses with just this tensor of the variant, in nats."), true},
            {BlameTab::tr("Found by"), 20}};
}

AmountView::Content contentOf(const BlameCase& shown) {
    const gguf::File& file = *shown.variant.model->file;
    const compare::Blame& blame = shown.blame;
    const AmountView::Amount unlisted{
        NAN, blame.finished ? Mark::Dash : Mark::Hollow,
        blame.finished ? BlameTab::tr("Identical") : BlameTab::tr("Not scored")};
    AmountView::Content content{
        shown.variant.model,
        blame.forParting ? BlameTab::tr("Lost log odds") : BlameTab::tr("KL divergence"),
        std::vector(file.tensors().size(), unlisted),
        {{Mark::Dot, BlameTab::tr("Swapped by itself")},
         {Mark::None, BlameTab::tr("No harm")},
         {unlisted.mark, unlisted.description}},
        nullptr};
    std::vector<TextRows::Row> rows;
    for (const compare::TensorEffect& each : blame.tensors) {
        const gguf::Tensor* tensor = file.find(each.name);
        if (!tensor) continue;
        const QString method =
            each.measured ? BlameTab::tr("its own swap") : BlameTab::tr("a share of its layer");
        const Mark mark = each.effect > 0 && each.measured ? Mark::Dot : Mark::None;
        content.amounts[tensor - file.tensors().data()] = {
            each.effect, mark, BlameTab::tr("%1 nats, from %2").arg(valueText(each.effect), method)};
        rows.push_back({{fromUtf8(each.name)},
                        {fromUtf8(tensor->typeName)},
                        {valueText(each.effect), each.effect, {}, each.effect / blame.tensors.front().effect},
                        {.text = method, .muted = !each.measured}});
    }
    content.rows = std::make_shared<TextRows>(tableColumns(), std::move(rows));
    return content;
}

}  // namespace

BlameTab::BlameTab(Jobs& jobs, Lineup& lineup, const Measurement& measurement, Runner& runner, Saver& saver)
    : lineup_(lineup),
      runner_(runner),
      blamer_(lineup, measurement, runner, this),
      title_(makeLine({}, "heading")),
      subject_(new Segments(tr("What to explain"), {tr("Over the text"), tr("One token")})),
      button_(makeButton({}, "primary")),
      view_(new AmountView(jobs, tr("Blame"), tableColumns())),
      body_(new NoteOr(view_)),
      summary_(makeParagraph({}, "caption")),
      repairs_(new RepairsPane(lineup, saver)) {
    QHBoxLayout* row = makeRow(this);
    QVBoxLayout* left = addCard(row, 13);
    left->setSpacing(4);
    left->addLayout(makeToolbar());
    left->addWidget(body_, 1);
    left->addWidget(summary_);
    addCard(row, 7)->addWidget(repairs_);

    connect(button_, &QPushButton::clicked, this, [this] {
        if (blamer_.isRunning()) return runner_.stop();
        const BlameCase* shown = shownCase();
        start(shown ? *shown : BlameCase{lineup_.entries()[0], lineup_.entries()[lineup_.selected()], {}});
    });
    connect(subject_, &Segments::chosenChanged, this, &BlameTab::refresh);
    connect(&blamer_, &Blamer::changed, this, &BlameTab::refresh);
    connect(&lineup, &Lineup::selectionChanged, this, &BlameTab::refresh);
}

QLayout* BlameTab::makeToolbar() {
    QHBoxLayout* row = makeRow(nullptr, 0, 8);
    row->addWidget(title_, 1);
    row->addWidget(subject_);
    row->addWidget(view_->switcher());
    row->addWidget(makeMenuButton(tr("Options"), [this](QMenu* menu) { fillOptions(menu); }, "menu"));
    row->addWidget(button_);
    return row;
}

void BlameTab::fillOptions(QMenu* menu) {
    if (lineup_.size() == 0) return;
    const size_t selected = lineup_.selected();
    const Entry donor = donorFor(lineup_.entries()[selected]);
    for (size_t index = 0; index < lineup_.size(); ++index) {
        const Entry& entry = lineup_.entries()[index];
        if (index > 0 && (index == selected || !lineup_.headers().facts[index].obstacles.blame.empty()))
            continue;
        addChoice(menu, tr("Take repairs from %1").arg(lineup_.label(index)), entry == donor,
                  [this, entry] { donor_ = entry; });
    }
    menu->addSeparator();
    addChoice(menu, tr("Swap every tensor by itself (slower)"), thorough_,
              [this] { thorough_ = !thorough_; });
}

Entry BlameTab::donorFor(const Entry& variant) const {
    if (lineup_.indexOf(donor_) && donor_.model != variant.model) return donor_;
    // Eight bits repair nearly as well as sixteen, at half the cost.
    constexpr double ampleBits = 8;
    const double ownBits = variant.model->summary.bitsPerWeight;
    for (size_t index = lineup_.size(); index-- > 1;) {
        const compare::Facts& facts = lineup_.headers().facts[index];
        if (facts.summary.bitsPerWeight >= std::max(ampleBits, ownBits + 1) && facts.obstacles.blame.empty())
            return lineup_.entries()[index];
    }
    return lineup_.entries()[0];
}

const BlameCase* BlameTab::shownCase() const {
    if (lineup_.size() == 0) return nullptr;
    return blamer_.find(lineup_.entries()[lineup_.selected()], subject_->chosen() == AtToken);
}

void BlameTab::blameParting(const Asker& asker, size_t column) {
    const ask::Round& round = *asker.round();
    const ask::Parting parting = round.answers[column].front().parting.value_or(ask::Parting());
    const ask::Choice taken = parting.taken.value_or(ask::Fork()).choice;
    const ask::Choice expected = parting.expected.value_or(ask::Fork()).choice;
    const Entry reference = asker.entries().front();
    const auto place = [=, messages = round.questions.front().messages, settings = round.settings] {
        return compare::Parting{ask::tokensBefore(parting, *reference.model->file, messages, settings),
                                expected.token, taken.token};
    };
    lineup_.select(asker.variantOf(column).value_or(0));
    subject_->choose(AtToken);
    start({reference,
           asker.entries()[column],
           {},
           tr("%1 and not %2")
               .arg(shortened(fromUtf8(taken.description()), 20),
                    shortened(fromUtf8(expected.description()), 20)),
           place});
}

void BlameTab::start(BlameCase wanted) {
    wanted.donor = donorFor(wanted.variant);
    runner_.whenFree([this, wanted] { blamer_.start(wanted, thorough_); });
}

void BlameTab::refresh() {
    const size_t index = lineup_.selected();
    const BlameCase* shown = shownCase();
    QString obstacle = index == 0 ? tr("Select a variant other than the reference.")
                                  : fromUtf8(lineup_.headers().facts[index].obstacles.blame);
    if (obstacle.isEmpty() && !shown && subject_->chosen() == AtToken)
        obstacle =
            tr("Ask all, and then click “Which tensors caused this?” under a reply that parts from the "
               "reference.");
    button_->setText(blamer_.isRunning() ? tr("Stop") : shown ? tr("Search again") : tr("Find the blame"));
    button_->setEnabled(blamer_.isRunning() || obstacle.isEmpty());
    title_->setText(index == 0 ? tr("Blame") : tr("Where %1 loses most").arg(lineup_.label(index)));
    repairs_->setCase(shown, blamer_.isRunning());
    summary_->setText(shown ? shortened(summaryOf(*shown), 400) : QString());
    if (shown) return showCase(*shown);
    body_->setNote(!obstacle.isEmpty()
                       ? obstacle
                       : tr("Blame swaps tensors between %1 and %2 in memory and scores the output again, "
                            "to find those that cost it most. No file is changed.")
                             .arg(lineup_.label(0), lineup_.label(index)));
}

void BlameTab::showCase(const BlameCase& shown) {
    body_->setNote({});
    view_->setContent(contentOf(shown));
}

QString BlameTab::summaryOf(const BlameCase& shown) const {
    const compare::Blame& blame = shown.blame;
    QStringList facts{shown.token.isEmpty() ? tr("Text: %1").arg(shown.text) : tr("Why %1").arg(shown.token)};
    if (blame.swaps > 0) facts << tr("all together lose %1 nats").arg(estimateText(blame.loss));
    if (blame.cacheEffect) facts << tr("the cache alone %1").arg(valueText(*blame.cacheEffect));
    facts << tr("%1 swaps").arg(numberText(blame.swaps));
    const bool runs = blamer_.isRunning() && &shown == &blamer_.cases().back();
    if (!blame.finished) facts << (runs ? tr("searching…") : tr("stopped early"));
    for (const std::string& notice : blame.notices) facts << fromUtf8(notice);
    return joinFacts(facts);
}

}  // namespace qs::ui
