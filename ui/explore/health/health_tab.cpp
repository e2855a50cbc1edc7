#include "explore/health/health_tab.h"

#include <QProgressBar>
#include <QScrollArea>

#include "common/texts.h"
#include "common/widgets.h"
#include "explore/exploration.h"
#include "explore/health/checksum_card.h"
#include "explore/health/finding_view.h"

namespace qs::ui {
namespace {

using analysis::Health;
using analysis::Severity;

constexpr int sideWidth = 380;

/// A sound file that we cannot run is no cause for alarm.
std::optional<Severity> toneOf(const Health& health) {
    if (health.verdict.chats) return std::nullopt;
    return health.findings.empty() ? Severity::Note : health.findings.front().severity;
}

}  // namespace

HealthTab::HealthTab(Exploration& exploration)
    : exploration_(exploration),
      sign_(new StatusSign(28)),
      headline_(makeParagraph({}, "title")),
      reason_(makeParagraph({}, "muted")),
      copy_(makeButton(tr("Copy report"))),
      coverage_(makeLabel({}, "caption")),
      progress_(makeProgressBar(tr("Tensors checked"))),
      resume_(makeButton(tr("Resume"))),
      nothingFound_(makeParagraph({}, "muted")),
      findings_(makeColumn(nullptr, 0, 18)),
      lane_(exploration.jobs()) {
    QVBoxLayout* main = makeColumn();
    addVerdict(addCard(main));
    addFindings(addCard(main, 1));

    auto* side = new QWidget;
    side->setFixedWidth(sideWidth);
    QVBoxLayout* cards = makeColumn(side);
    cards->addWidget(new ChecksumCard(exploration));
    QVBoxLayout* about = addCard(cards, 1);
    about->addWidget(makeLabel(tr("What is checked"), "heading"));
    for (const QString& line : {tr("The file: that it is whole, and that its shards, types and sizes agree."),
                                tr("A model: its tensors against its metadata, its tokenizer and end tokens, "
                                   "and its chat template on sample conversations."),
                                tr("Every value: for NaN, infinity, tensors of zeros and absurd sizes.")}) {
        about->addWidget(makeParagraph(line, "muted"));
    }
    about->addStretch();

    QHBoxLayout* row = makeRow(this);
    row->addLayout(main, 1);
    row->addWidget(side);
    connect(&exploration, &Exploration::modelChanged, this, &HealthTab::startOver);
    // The checksum card or another program may settle a pin at any time.
    pinWatch_.setInterval(500);
    connect(&pinWatch_, &QTimer::timeout, this, [this] {
        if (isVisible() && !lane_.busy()) checkHeader();
    });
    connect(&exploration, &Exploration::statisticsChanged, this, &HealthTab::checkValues);
}

void HealthTab::addVerdict(QVBoxLayout* card) {
    headline_->setObjectName(u"verdict"_qs);
    reason_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    copy_->setToolTip(tr("Copies this page as text for a bug report, without your folders or user name"));
    connect(copy_, &QPushButton::clicked, this, &HealthTab::copyReport);
    QVBoxLayout* words = makeColumn(nullptr, 0, 4);
    words->addWidget(headline_);
    words->addWidget(reason_);
    QHBoxLayout* row = makeRow();
    row->addWidget(sign_, 0, Qt::AlignTop);
    row->addLayout(words, 1);
    row->addWidget(copy_, 0, Qt::AlignTop);
    card->addLayout(row);
}

void HealthTab::addFindings(QVBoxLayout* card) {
    progress_->setFixedWidth(90);
    resume_->setToolTip(tr("Goes on reading the values"));
    connect(resume_, &QPushButton::clicked, &exploration_, &Exploration::resume);
    QHBoxLayout* heading = makeRow();
    heading->addWidget(makeLabel(tr("Findings"), "heading"), 1);
    heading->addWidget(coverage_);
    heading->addWidget(progress_);
    heading->addWidget(resume_);
    card->addLayout(heading);

    nothingFound_->setAlignment(Qt::AlignCenter);
    auto* content = new QWidget;
    QVBoxLayout* column = makeColumn(content, 0, 0);
    column->setContentsMargins(0, 6, 4, 0);
    column->addLayout(findings_);
    column->addStretch(1);
    column->addWidget(nothingFound_);
    column->addStretch(1);
    auto* scroller = new QScrollArea;
    scroller->setAccessibleName(tr("Findings"));
    scroller->setWidgetResizable(true);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setWidget(content);
    card->addWidget(scroller, 1);
}

void HealthTab::showEvent(QShowEvent*) {
    showHealth();
}

void HealthTab::startOver() {
    lane_.abandon();
    pinWatch_.stop();
    ofHeader_.reset();
    failure_.clear();
    checkValues();
    if (exploration_.model()) checkHeader();
}

void HealthTab::checkHeader() {
    pinWatch_.stop();
    lane_.start(
        {},
        [model = exploration_.model()](const Progress& progress) {
            return freedInBackground(analysis::checkHeader(model->file, progress));
        },
        [this](const std::shared_ptr<const Health>& health) {
            ofHeader_ = health;
            if (std::ranges::count(health->findings, analysis::pinFinding, &analysis::Finding::id) > 0)
                pinWatch_.start();
            checkValues();
        },
        [this](const Failure& failure) {
            failure_ = failure.text;
            checkValues();
        });
}

void HealthTab::checkValues() {
    health_ = ofHeader_ ? freedInBackground(analysis::withValueChecks(*ofHeader_, *exploration_.model()->file,
                                                                      exploration_.statistics()))
                        : nullptr;
    const auto concerns = static_cast<qint64>(health_ ? health_->concerns() : 0);
    emit captionChanged(concerns > 0                          ? tr("Health (%1)").arg(numberText(concerns))
                        : health_ && health_->valuesChecked() ? tr("Health ✓")
                                                              : tr("Health"));
    if (isVisible()) showHealth();
}

void HealthTab::showHealth() {
    const QString waiting = failure_.isEmpty() ? tr("Checking…") : tr("The checks could not be finished");
    sign_->setSeverity(health_ ? toneOf(*health_) : Severity::Note);
    headline_->setText(health_ ? fromUtf8(health_->verdict.headline) : waiting);
    reason_->setText(health_ ? fromUtf8(health_->verdict.reason).simplified() : failure_);
    reason_->setVisible(!reason_->text().isEmpty());
    copy_->setEnabled(health_ != nullptr);

    const bool unfinished = health_ && !health_->valuesChecked();
    coverage_->setText(health_ ? fromUtf8(health_->coverage()) : QString());
    progress_->setVisible(unfinished);
    if (unfinished) showProgress(progress_, {{}, health_->checkedTensors, health_->readableTensors});
    resume_->setVisible(unfinished && exploration_.pass() == Exploration::Pass::Stopped);
    nothingFound_->setText(unfinished ? tr("Nothing is wrong so far.")
                                      : tr("Nothing wrong or suspicious was found."));
    nothingFound_->setVisible(health_ && health_->findings.empty());
    showFindings();
}

void HealthTab::showFindings() {
    const size_t count = health_ ? health_->findings.size() : 0;
    while (views_.size() > count) {
        delete views_.back();
        views_.pop_back();
    }
    for (size_t index = 0; index < count; ++index) {
        if (index == views_.size()) {
            views_.push_back(new FindingView);
            findings_->addWidget(views_.back());
            connect(views_.back(), &FindingView::tensorChosen, this, [this](int tensor) {
                exploration_.select(tensor);
                emit exploration_.tensorsWanted();
            });
        }
        views_[index]->setFinding({health_, &health_->findings[index]});
    }
}

void HealthTab::copyReport() {
    const Model& model = *exploration_.model();
    copyAndConfirm(fromUtf8(analysis::healthReport(*model.file, model.summary, *health_)), copy_);
}

}  // namespace qs::ui
