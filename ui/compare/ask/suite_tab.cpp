#include "compare/ask/suite_tab.h"

#include <QDir>
#include <QPlainTextEdit>

#include "common/filter_table.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "compare/ask/reply_row.h"
#include "compare/ask/suite_rows.h"
#include "compare/parts.h"

namespace qs::ui {
namespace {

constexpr std::string_view example =
    R"({"prompt": "What is the capital of France?", "contains": "Paris"}
{"prompt": "What is 12 + 30? Answer with the number.", "matches": "\\b42\\b"}
{"prompt": "Name the three primary colours of light.", "matches": ["(?i)red", "(?i)green", "(?i)blue"]}
{"prompt": "Write a Python function named add that adds two numbers.", "contains": ["def add", "return"]}
{"system": "Reply with JSON only.", "prompt": "Ada is 36. Give her name and age.", "json": true})";

}  // namespace

SuiteTab::SuiteTab(Jobs& jobs, Lineup& lineup, Runner& runner)
    : jobs_(jobs),
      lineup_(lineup),
      runner_(runner),
      asker_(lineup, runner, this),
      source_([] { return ask::parseSuite(example, "example"); }),
      folder_(QDir::homePath()),
      name_(makeLabel(sourceName_, "heading")),
      run_(makeButton({}, "primary")),
      views_(new QStackedWidget),
      rates_(makeParagraph()),
      replies_(new ReplyRow(asker_, lineup)),
      reading_(jobs) {
    QPushButton* open = makeButton(tr("Open a suite…"));
    connect(open, &QPushButton::clicked, this, [this] {
        askForFiles(this, tr("Open a suite"), folder_, false, [this](const QStringList& paths) {
            const QFileInfo file(paths.value(0));
            folder_ = file.absolutePath();
            choose(file.fileName(), [path = toPath(file.filePath())] { return ask::readSuite(path); });
        });
    });
    connect(run_, &QPushButton::clicked, this, [this] { asker_.isRunning() ? runner_.stop() : run(); });
    rates_->setObjectName(u"passRates"_qs);
    rates_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QHBoxLayout* toolbar = makeRow(nullptr, 0, 8);
    toolbar->addWidget(name_);
    toolbar->addWidget(rates_, 1);
    toolbar->addWidget(open);
    toolbar->addWidget(run_);

    auto* outcome = new QWidget;
    QVBoxLayout* parts = makeColumn(outcome);
    results_ = addCard(parts, 3);
    parts->addWidget(replies_, 2);
    replies_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    views_->addWidget(makeIntroduction());
    views_->addWidget(outcome);
    QVBoxLayout* column = makeColumn(this, 0, 8);
    column->addLayout(toolbar);
    column->addWidget(views_, 1);

    update_.setSingleShot(true);
    update_.setInterval(100);
    connect(&update_, &QTimer::timeout, this, &SuiteTab::showResults);
    connect(&asker_, &Asker::answerChanged, this, [this](size_t index, size_t question) {
        const bool ended = asker_.round()->answers[index][question].ending != ask::Ending::Pending;
        if (ended && !update_.isActive()) update_.start();
    });
    connect(&asker_, &Asker::roundChanged, this, &SuiteTab::rebuild);
    connect(&asker_, &Asker::failed, this, &SuiteTab::failed);
    connect(&runner, &Runner::changed, this, &SuiteTab::showButtons);
    showButtons();
}

QWidget* SuiteTab::makeIntroduction() {
    auto* sample = new QPlainTextEdit(fromUtf8(example));
    setRole(sample, "code");
    sample->setAccessibleName(tr("An example of a suite"));
    sample->setFont(fixedFont());
    sample->setReadOnly(true);
    sample->setTabChangesFocus(true);
    sample->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    auto* card = new QFrame;
    setRole(card, "card");
    QVBoxLayout* column = makeColumn(card, gap, 8);
    column->addWidget(makeParagraph(
        tr("A suite is a file with a prompt on each line, and checks for the reply: that it is valid JSON, "
           "contains a text, or matches a pattern. Each variant gets a pass rate. Structured output is what "
           "breaks first when bits are taken away. An example:"),
        "muted"));
    column->addWidget(sample, 1);
    return card;
}

void SuiteTab::choose(const QString& name, Source source) {
    source_ = std::move(source);
    sourceName_ = shortened(name, 30).simplified();
    run();
}

void SuiteTab::run() {
    reading_.start(
        tr("Reading the suite…"), [source = source_](const Progress&) { return source(); },
        [this](const std::vector<ask::Question>& questions) {
            runner_.whenFree([this, questions, name = sourceName_] {
                name_->setText(name);
                asker_.start(questions);
            });
        },
        [this](const Failure& failure) { emit failed(failure); });
}

void SuiteTab::rebuild() {
    delete std::exchange(table_, nullptr);
    rows_ = nullptr;
    rates_->clear();
    const ask::Round* round = asker_.round();
    views_->setCurrentIndex(round ? 1 : 0);
    if (!round) return;
    QStringList labels;
    for (size_t column = 0; column < round->columns.size(); ++column) labels << asker_.label(column);
    table_ = new FilterTable(jobs_, tr("Suite"), SuiteRows::columns(labels));
    table_->setPlaceholders(tr("Filter the prompts, or type “fail”"), {});
    table_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    results_->addWidget(table_);
    connect(table_, &FilterTable::selectionChanged, this, [this] {
        if (table_->currentRow() >= 0) replies_->showQuestion(table_->currentRow());
    });
    showResults();
    table_->select(0, {0});
}

void SuiteTab::showResults() {
    const ask::Round* round = asker_.round();
    if (!round) return;
    const bool isNew = !rows_;
    rows_ = std::make_shared<SuiteRows>(*round, rows_.get());
    isNew ? table_->setRows(rows_) : table_->updateRows(rows_);
    QStringList rates;
    for (size_t column = 0; column < round->columns.size(); ++column) {
        const ask::Score score = ask::scoreOf(round->questions, round->answers[column]);
        // A rate stays on one line with its name.
        if (score.checked > 0)
            rates << u"%1: %2"_qs.arg(asker_.label(column), fromUtf8(score.description()))
                         .replace(u' ', QChar::Nbsp);
    }
    rates_->setText(joinFacts(rates));
}

void SuiteTab::showButtons() {
    run_->setText(asker_.isRunning() ? tr("Stop") : tr("Run"));
}

}  // namespace qs::ui
