#include "explore/inspector/inspector.h"

#include <QScrollArea>
#include <QStackedWidget>

#include "common/gpu_use.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "explore/exploration.h"
#include "explore/importance/importance_overlay.h"
#include "explore/inspector/block_section.h"
#include "explore/inspector/figures.h"
#include "explore/inspector/heat_map_view.h"
#include "explore/inspector/histogram_section.h"
#include "explore/inspector/importance_section.h"
#include "explore/inspector/weights_section.h"

namespace qs::ui {

Inspector::Inspector(Exploration& exploration, const ImportanceOverlay& overlay, const GpuUse& gpuUse)
    : exploration_(exploration),
      overlay_(overlay),
      gpuUse_(gpuUse),
      name_(makeLine({}, "heading")),
      facts_(makeLine({}, "muted")),
      note_(makeParagraph({}, "muted")),
      body_(new QStackedWidget),
      figures_(new Figures),
      importance_(new ImportanceSection),
      histogram_(new HistogramSection(exploration.jobs())),
      weights_(new WeightsSection(exploration.jobs())),
      block_(new BlockSection(exploration.jobs())),
      top_(makeRow()),
      lane_(exploration.jobs()) {
    name_->setObjectName("inspectedName");
    name_->setFont(fixedFont());
    note_->setAlignment(Qt::AlignCenter);
    body_->addWidget(note_);
    body_->addWidget(makeDetails());

    QVBoxLayout* title = makeColumn(nullptr, 0, 3);
    title->addWidget(name_);
    title->addWidget(facts_);
    top_->addLayout(title, 1);
    QVBoxLayout* column = makeColumn(this, 0, 8);
    column->addLayout(top_);
    column->addWidget(body_, 1);

    connect(&exploration, &Exploration::modelChanged, this, &Inspector::follow);
    connect(&exploration, &Exploration::selectionChanged, this, &Inspector::follow);
    connect(&exploration, &Exploration::statisticsChanged, this, &Inspector::showStatistics);
    connect(&overlay, &ImportanceOverlay::changed, this,
            [this] { importance_->setSubject(subject_, overlay_.shown()); });
    connect(&gpuUse, &GpuUse::tensorsChanged, this, &Inspector::showFacts);
    connect(weights_->map(), &HeatMapView::marked, block_, &BlockSection::showWeight);
    connect(block_, &BlockSection::weightChosen, weights_->map(), &HeatMapView::mark);
}

QWidget* Inspector::makeDetails() {
    auto* details = new QWidget;
    QVBoxLayout* column = makeColumn(details, 0, 10);
    column->addWidget(figures_);
    column->addWidget(importance_, 9);
    column->addWidget(histogram_, 9);
    column->addWidget(weights_, 11);
    column->addWidget(block_, 7);
    column->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidgetResizable(true);
    scroller->setWidget(details);
    scroller->setMinimumWidth(details->minimumSizeHint().width() + gap);
    return scroller;
}

void Inspector::addButton(QWidget* button) {
    top_->addWidget(button, 0, Qt::AlignTop);
}

QWidget* Inspector::part(Part part) const {
    return std::array<QWidget*, 4>{histogram_, weights_, block_, importance_}[static_cast<size_t>(part)];
}

void Inspector::showEvent(QShowEvent*) {
    follow();
}

void Inspector::follow() {
    const int index = exploration_.current();
    const Subject wanted = index < 0 ? Subject() : Subject{exploration_.model(), index};
    if (wanted && wanted == subject_) return;
    // Out of sight it reads nothing, and lets go of the file.
    subject_ = isVisible() ? wanted : Subject();
    if (!subject_) {
        name_->clear();
        facts_->clear();
        note_->setText(tr("Select a tensor to see its values."));
        return read({});
    }
    const gguf::Tensor& tensor = subject_.tensor();
    name_->setText(shortened(fromUtf8(tensor.name), 500).simplified());
    showFacts();
    note_->setText(tensor.problem.empty() ? tr("This tensor holds no values.") : fromUtf8(tensor.problem));
    read(tensor.problem.empty() && tensor.elements() > 0 ? subject_ : Subject());
}

void Inspector::showFacts() {
    if (!subject_) return;
    const gguf::Tensor& tensor = subject_.tensor();
    QStringList facts{fromUtf8(tensor.typeName), shapeText(tensor.shape), bytesText(tensor.bytes)};
    const GpuUse::Tensors* placed = gpuUse_.tensorsOf(subject_.model);
    if (placed && placed->onGpu[subject_.index])
        facts << (placed->loaded ? tr("on the GPU") : tr("planned for the GPU"));
    facts_->setText(joinFacts(facts));
}

void Inspector::read(const Subject& subject) {
    lane_.abandon();
    body_->setCurrentIndex(subject ? 1 : 0);
    figures_->setStatistics(std::nullopt);
    importance_->setSubject(subject, overlay_.shown());
    histogram_->setSubject(subject);
    weights_->setSubject(subject);
    block_->setSubject(subject);
    awaitsStatistics_ = static_cast<bool>(subject);
    showStatistics();
    if (!awaitsStatistics_) return;
    lane_.start(
        {},
        [subject](const Progress& progress) {
            return analysis::tensorStatistics(subject.file(), subject.tensor(), analysis::defaultBins,
                                              progress);
        },
        [this](const analysis::Statistics& statistics) { exploration_.learn(subject_.index, statistics); },
        [this](const Failure& failure) {
            note_->setText(failure.text);
            read({});
        });
}

void Inspector::showStatistics() {
    if (!awaitsStatistics_) return;
    const std::optional<analysis::Statistics>& statistics = exploration_.statistics()[subject_.index];
    if (!statistics) return;
    awaitsStatistics_ = false;
    lane_.abandon();
    figures_->setStatistics(statistics);
    histogram_->setStatistics(*statistics);
}

}  // namespace qs::ui
