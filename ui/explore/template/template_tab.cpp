#include "explore/template/template_tab.h"

#include <QComboBox>
#include <QPainter>
#include <QSplitter>
#include <QStackedLayout>

#include "common/notice.h"
#include "common/segments.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "explore/exploration.h"
#include "explore/template/listing_view.h"
#include "text/template_samples.h"

namespace qs::ui {
namespace {

constexpr size_t mostTemplates = 100;
constexpr size_t longestError = 2000;

/// A few words in the style that they explain.
class StyleKey : public QWidget {
public:
    StyleKey(const QString& caption, Listing::Style style, const QString& meaning) : style_(style) {
        setAccessibleName(caption);
        setToolTip(meaning);
        QFont face = fixedFont();
        face.setBold(ListingView::formatOf(style).font().bold());
        setFont(face);
        setFixedSize(fontMetrics().size(0, caption) + QSize(8, 0));
    }

protected:
    void paintEvent(QPaintEvent*) override {
        const QTextCharFormat format = ListingView::formatOf(style_);
        QPainter painter(this);
        painter.fillRect(rect(), format.background());
        painter.setPen(format.foreground().color());
        painter.drawText(rect(), Qt::AlignCenter, accessibleName());
    }

private:
    Listing::Style style_;
};

QString sizeText(size_t bytes, const Listing& listing) {
    return listing.cut ? TemplateTab::tr("The start of %1. Copy gives it all.").arg(bytesText(bytes))
                       : bytesText(bytes);
}

QFrame* makeCard() {
    auto* card = new QFrame;
    setRole(card, "card");
    return card;
}

}  // namespace

struct TemplateTab::Rendered {
    std::shared_ptr<const text::MarkedText> prompt = {};
    std::shared_ptr<const Listing> listing = {};
    QString error = {};
    int line = 0;
};

TemplateTab::TemplateTab(Exploration& exploration)
    : exploration_(exploration),
      pages_(new QStackedLayout(this)),
      whyEmpty_(makeParagraph({}, "muted")),
      names_(new QComboBox),
      source_(new ListingView(tr("Template source"), ListingView::Numbers::Shown)),
      sourceFacts_(makeLabel({}, "caption")),
      // In the order of text::Sample.
      samples_(new Segments(tr("Sample conversation"),
                            {tr("One message"), tr("System prompt"), tr("Several turns"), tr("Tools")})),
      copySample_(makeButton(tr("Copy"))),
      error_(new Notice(u"templateError"_qs, Notice::Dismissal::Never)),
      sample_(new ListingView(tr("Rendered sample"), ListingView::Numbers::Hidden)),
      sampleFacts_(makeLabel({}, "caption")),
      sourceLane_(exploration.jobs()),
      sampleLane_(exploration.jobs()) {
    auto* splitter = new QSplitter;
    splitter->setHandleWidth(gap);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(makeSourceCard());
    splitter->addWidget(makeSampleCard());
    splitter->setSizes({1100, 900});
    pages_->addWidget(makeEmptyState());
    pages_->addWidget(splitter);
    connect(&exploration, &Exploration::modelChanged, this, &TemplateTab::forgetModel);
    connect(names_, &QComboBox::currentIndexChanged, this, &TemplateTab::showSource);
    connect(samples_, &Segments::chosenChanged, this, &TemplateTab::renderSample);
}

QWidget* TemplateTab::makeEmptyState() {
    QFrame* card = makeCard();
    QVBoxLayout* column = makeColumn(card, gap, 8);
    column->addStretch();
    for (QLabel* label : {makeLabel(tr("This file has no chat template"), "title"), whyEmpty_}) {
        label->setAlignment(Qt::AlignCenter);
        column->addWidget(label);
    }
    column->addStretch();
    return card;
}

QWidget* TemplateTab::makeSourceCard() {
    QLabel* title = makeLabel(tr("Source"), "heading");
    title->setToolTip(
        tr("A small program, in the Jinja language, that turns a conversation into the text that the model "
           "reads"));
    names_->setAccessibleName(tr("Template"));
    names_->setToolTip(tr("This file has several templates. Chat uses the default one."));
    names_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    // As high as the buttons, so that the two cards line up.
    names_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    QPushButton* copy = makeButton(tr("Copy"));
    copy->setAccessibleName(tr("Copy the source"));
    connect(copy, &QPushButton::clicked, this, [this, copy] { copyAndConfirm(fromUtf8(source()), copy); });

    QHBoxLayout* heading = makeRow();
    heading->addWidget(title, 1);
    heading->addWidget(names_);
    heading->addWidget(copy);
    QFrame* card = makeCard();
    QVBoxLayout* column = makeColumn(card, gap, 8);
    column->addLayout(heading);
    column->addWidget(source_, 1);
    column->addWidget(sourceFacts_);
    return card;
}

QWidget* TemplateTab::makeSampleCard() {
    QLabel* title = makeLabel(tr("Sample"), "heading");
    title->setToolTip(tr("What the model would read for a made-up conversation"));
    copySample_->setAccessibleName(tr("Copy the sample"));
    connect(copySample_, &QPushButton::clicked, this,
            [this] { copyAndConfirm(fromUtf8(prompt_->text), copySample_); });

    QHBoxLayout* heading = makeRow(nullptr, 0, 8);
    heading->addWidget(title, 1);
    heading->addWidget(samples_);
    heading->addWidget(copySample_);
    QHBoxLayout* footer = makeRow(nullptr, 0, 8);
    footer->addWidget(sampleFacts_, 1);
    footer->addWidget(
        new StyleKey(tr("Conversation"), Listing::Style::User,
                     tr("What was said. It always stays text, even if it spells a control token.")));
    footer->addWidget(
        new StyleKey(tr("Control token"), Listing::Style::Control,
                     tr("A marker that the model reads as one token, such as the end of a turn")));
    QFrame* card = makeCard();
    QVBoxLayout* column = makeColumn(card, gap, 8);
    column->addLayout(heading);
    column->addWidget(error_);
    column->addWidget(sample_, 1);
    column->addLayout(footer);
    return card;
}

void TemplateTab::showEvent(QShowEvent*) {
    loadModel();
}

void TemplateTab::forgetModel() {
    loaded_ = false;
    templates_.clear();
    names_->clear();
    if (isVisible()) loadModel();
}

void TemplateTab::loadModel() {
    const ModelPtr& model = exploration_.model();
    if (!model || std::exchange(loaded_, true)) return;
    templates_ = text::templatesOf(model->file->metadata());
    templates_.resize(std::min(templates_.size(), mostTemplates));
    whyEmpty_->setText(model->file->metadata().find("tokenizer.ggml.tokens")
                           ? tr("A template turns a conversation into the text that a model reads. Base "
                                "models have none, as they only continue text.\nTo chat, open the Instruct "
                                "version, or choose a prompt format on the Chat page.")
                           : tr("A template turns a conversation into the text that a model reads. Only "
                                "language models have one."));
    pages_->setCurrentIndex(templates_.empty() ? 0 : 1);
    for (const text::NamedTemplate& each : templates_) {
        names_->addItem(each.name.empty() ? tr("Default") : shortened(fromUtf8(each.name).simplified(), 30));
    }
    names_->setVisible(templates_.size() > 1 || (!templates_.empty() && !templates_[0].name.empty()));
}

std::string_view TemplateTab::source() const {
    return names_->currentIndex() < 0 ? std::string_view() : templates_[names_->currentIndex()].source;
}

void TemplateTab::showSource() {
    sourceLane_.abandon();
    source_->setListing(nullptr);
    sourceFacts_->clear();
    renderSample();
    if (source().empty()) return;
    sourceLane_.start(
        {},
        [owner = exploration_.model(), source = source()](const Progress&) {
            return freedInBackground(listJinja(source));
        },
        [this](const std::shared_ptr<const Listing>& listing) {
            source_->setListing(listing);
            sourceFacts_->setText(sizeText(source().size(), *listing));
        });
}

void TemplateTab::renderSample() {
    sampleLane_.abandon();
    showSample({});
    if (source().empty()) return;
    sampleLane_.start(
        {},
        [model = exploration_.model(), source = source(),
         sample = static_cast<text::Sample>(samples_->chosen())](const Progress&) -> Rendered {
            const gguf::Metadata& metadata = model->file->metadata();
            try {
                const auto prompt =
                    freedInBackground(text::renderSample(text::modelTemplate(metadata, source), sample));
                return {prompt, freedInBackground(listPrompt(*prompt, metadata))};
            } catch (const text::TemplateError& error) {
                return {.error = fromUtf8(std::string_view(error.what()).substr(0, longestError)),
                        .line = error.line()};
            }
        },
        [this](const Rendered& rendered) { showSample(rendered); },
        [this](const Failure& failure) { showSample({.error = failure.text}); });
}

void TemplateTab::showSample(const Rendered& rendered) {
    prompt_ = rendered.prompt;
    copySample_->setEnabled(prompt_ != nullptr);
    sample_->setListing(rendered.listing);
    sampleFacts_->setText(prompt_ ? sizeText(prompt_->text.size(), *rendered.listing) : QString());
    source_->markLine(rendered.line);
    if (rendered.error.isEmpty()) return error_->hide();
    error_->say(rendered.error);
}

}  // namespace qs::ui
