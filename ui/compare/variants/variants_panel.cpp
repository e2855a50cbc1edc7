#include "compare/variants/variants_panel.h"

#include <QFileInfo>
#include <QMenu>

#include "common/services.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "compare/ask/endpoint_dialog.h"
#include "compare/numbers.h"
#include "compare/parts.h"
#include "compare/variants/measurement.h"
#include "compare/variants/size_chart.h"
#include "compare/variants/variant_table.h"

namespace qs::ui {

VariantsPanel::VariantsPanel(Services& services, Lineup& lineup, Measurement& measurement, Runner& runner)
    : services_(services),
      lineup_(lineup),
      measurement_(measurement),
      runner_(runner),
      title_(makeLine({}, "heading")),
      advice_(makeParagraph()),
      notes_(makeParagraph({}, "caption")),
      context_(makeMenuButton({}, [this](QMenu* menu) { fillContextMenu(menu); })),
      text_(makeMenuButton({}, [this](QMenu* menu) { fillTextMenu(menu); })),
      measureButton_(makeButton({}, "primary")),
      measure_(new QAction(this)),
      table_(new VariantTable(lineup, measurement)),
      chart_(new SizeChart) {
    advice_->setObjectName(u"advice"_qs);
    advice_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QHBoxLayout* row = makeRow(this);
    QVBoxLayout* left = addCard(row, 10);
    left->addLayout(makeToolbar());
    left->addWidget(table_, 1);
    QVBoxLayout* words = makeColumn(nullptr, 0, 2);
    words->addWidget(advice_);
    words->addWidget(notes_);
    left->addLayout(words);
    QVBoxLayout* right = addCard(row, 3);
    right->addWidget(makeLine(tr("Size against divergence"), "heading"));
    right->addWidget(chart_, 1);

    measure_->setShortcut(Qt::CTRL | Qt::Key_M);
    connect(measure_, &QAction::triggered, this, [this] {
        if (measurement_.isRunning()) return runner_.stop();
        runner_.whenFree([this] { measurement_.start(); });
    });
    connect(measureButton_, &QPushButton::clicked, measure_, &QAction::trigger);
    connect(chart_, &SizeChart::picked, &lineup, &Lineup::select);
    connect(&lineup, &Lineup::factsChanged, this, &VariantsPanel::refresh);
    connect(&measurement, &Measurement::changed, this, &VariantsPanel::refresh);
    orderTabs(this);
    refresh();
}

int VariantsPanel::wantedHeight() const {
    constexpr int adviceLines = 3;
    return measureButton_->sizeHint().height() + table_->sizeHint().height() +
           adviceLines * fontMetrics().height() + 4 * gap;
}

QLayout* VariantsPanel::makeToolbar() {
    context_->setToolTip(plainToolTip(tr("The context length that memory and speed are for.")));
    text_->setToolTip(plainToolTip(tr("What the variants are scored on. It stays on this machine.")));
    QHBoxLayout* row = makeRow(nullptr, 0, 8);
    row->addWidget(title_, 1);
    row->addWidget(context_);
    row->addWidget(text_);
    row->addWidget(makeMenuButton(tr("Add variant"), [this](QMenu* menu) { fillAddMenu(menu); }));
    row->addWidget(measureButton_);
    return row;
}

void VariantsPanel::fillAddMenu(QMenu* menu) {
    QSet<QString> listed;
    for (const Entry& entry : lineup_.entries()) {
        if (!entry.isMix()) listed << entry.model->path;
    }
    for (const auto* models : {&lineup_.headers().siblings, &services_.workspace.models()}) {
        for (const ModelPtr& model : *models) {
            if (listed.contains(model->path) || model->file->kind() != gguf::Kind::Model) continue;
            listed << model->path;
            addChoice(menu, joinFacts({model->fileName, bytesText(model->file->fileBytes())}), false,
                      [this, model] { lineup_.add({model}); });
        }
        menu->addSeparator();
    }
    menu->addAction(tr("Other &files…"), this, [this] {
        const ModelPtr& shown = services_.workspace.current();
        askForFiles(this, tr("Add variants"), shown ? QFileInfo(shown->path).absolutePath() : QString(), true,
                    [this](const QStringList& paths) { lineup_.addFiles(paths); });
    });
    menu->addAction(tr("&Remote endpoint…"), this,
                    [this] { (new EndpointDialog(lineup_, services_.settings, this))->open(); });
}

void VariantsPanel::fillTextMenu(QMenu* menu) {
    addTextChoices(menu, this, measurement_.text().name,
                   [this](const TextSource& source) { measurement_.setText(source); });
}

void VariantsPanel::fillContextMenu(QMenu* menu) {
    if (lineup_.size() == 0) return;
    addContextChoices(menu, lineup_.entries().front().model->summary.context, lineup_.contextLength(),
                      [this](int length) { lineup_.setContextLength(length); });
}

void VariantsPanel::refresh() {
    title_->setText(lineup_.size() > 1 ? tr("Variants against %1").arg(lineup_.label(0)) : tr("Variants"));
    context_->setText(tr("Context: %1").arg(contextText(lineup_.contextLength())));
    text_->setText(tr("Text: %1").arg(plainCaption(shortened(measurement_.text().name, 24))));

    const Measurement::Result* result = measurement_.result();
    const bool begun = result && result->comparison.chunksDone > 0;
    measure_->setText(measurement_.isRunning()        ? tr("Stop measuring")
                      : !begun                        ? tr("Measure")
                      : result->comparison.finished() ? tr("Measure again")
                                                      : tr("Measure the rest"));
    measure_->setEnabled(measurement_.obstacle().isEmpty());
    measureButton_->setText(measure_->text());
    measureButton_->setEnabled(measure_->isEnabled());
    showAdvice();
}

void VariantsPanel::showAdvice() {
    const std::optional<compare::Recommendation> recommendation = measurement_.recommendation();
    QString advice = recommendation ? fromUtf8(recommendation->sentence) : measurement_.obstacle();
    if (advice.isEmpty()) {
        advice = measurement_.isRunning()
                     ? tr("The first figures are on their way.")
                     : tr("Measure to see what each variant loses, and which one to run here.");
    }
    advice_->setText(shortened(advice, 400));
    changeRole(advice_, recommendation ? "fine" : "muted");

    QStringList notes;
    std::vector<SizeChart::Point> points;
    if (const Measurement::Result* result = measurement_.result();
        result && result->comparison.chunksDone > 0) {
        const compare::Comparison& comparison = result->comparison;
        notes << tr("%1 tokens scored.").arg(numberText(static_cast<qint64>(comparison.scoredTokens)));
        for (const std::string& notice : comparison.notices) notes << fromUtf8(notice);
    }
    if (recommendation) {
        for (const std::string& note : recommendation->notes) notes << fromUtf8(note);
    }
    for (size_t index = 1; index < lineup_.size(); ++index) {
        const compare::Facts& facts = lineup_.headers().facts[index];
        const compare::Measured* measured = measurement_.of(index);
        const std::string& problem = measured ? measured->problem : facts.obstacles.quality;
        if (!problem.empty() && fromUtf8(problem) != advice)
            notes << u"%1: %2"_qs.arg(lineup_.label(index), fromUtf8(problem));
        if (!measured || !measured->quality) continue;
        points.push_back({index, lineup_.label(index), lineup_.colourOf(index), facts.bytes,
                          measured->quality->divergence, recommendation && recommendation->variant == index});
    }
    notes_->setText(shortened(notes.join(u' '), 400));
    notes_->setToolTip(plainToolTip(notes.join(u'\n')));
    notes_->setVisible(!notes.isEmpty());
    chart_->setPoints(std::move(points));
}

}  // namespace qs::ui
