#include "explore/tokenizer/tokenizer_tab.h"

#include "common/filter_table.h"
#include "common/notice.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "explore/exploration.h"
#include "explore/tokenizer/sample_pane.h"

namespace qs::ui {

struct TokenizerTab::Loaded {
    TokenListPtr tokens;
    std::shared_ptr<const text::Tokenizer> tokenizer;  ///< Null after a failure.
    Failure failure;
};

namespace {

QString factsOf(const text::TokenList& tokens, const text::Tokenizer* tokenizer,
                const QString& preTokenizer) {
    QStringList facts{shortened(fromUtf8(tokens.kind()), 40),
                      TokenizerTab::tr("%Ln tokens", nullptr, tokens.size())};
    if (!preTokenizer.isEmpty())
        facts << TokenizerTab::tr("pre-tokenizer %1").arg(shortened(preTokenizer, 40));
    if (tokenizer != nullptr && !tokenizer->encodePrompt({}).empty()) facts << TokenizerTab::tr("adds BOS");
    if (static_cast<size_t>(tokens.size()) > mostTableRows)
        facts << TokenizerTab::tr("the first %1 are listed").arg(numberText(mostTableRows));
    facts.removeAll(QString());
    return joinFacts(facts);
}

QString specialsOf(const text::TokenList& tokens) {
    QStringList specials;
    for (const auto& [name, token] : tokens.named()) {
        const QString special = u"%1 %2 (%3)"_qs.arg(fromUtf8(name), shortened(tokenText(tokens, token), 30),
                                                     QString::number(token));
        specials << QString(special).replace(u' ', QChar::Nbsp);
    }
    return joinFacts(specials);
}

}  // namespace

TokenizerTab::TokenizerTab(Exploration& exploration)
    : exploration_(exploration),
      empty_(makeParagraph({}, "muted")),
      content_(new QWidget),
      notice_(new Notice(u"tokenizerNotice"_qs, Notice::Dismissal::Never)),
      facts_(makeParagraph({}, "heading")),
      specials_(makeParagraph({}, "muted")),
      vocabulary_(new FilterTable(exploration.jobs(), tr("Vocabulary"), VocabularyRows::columns())),
      sample_(new SamplePane(exploration.jobs())),
      lane_(exploration.jobs()) {
    empty_->setAlignment(Qt::AlignCenter);
    facts_->setToolTip(plainToolTip(tr(
        "A tokenizer turns text into the numbers that a model reads. Its pre-tokenizer first cuts the text "
        "into words. BOS is the token that begins a sequence.")));
    specials_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    vocabulary_->setPlaceholders(tr("Search by text, id, type or role"), {});
    sample_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    QHBoxLayout* cards = makeRow(content_);
    QVBoxLayout* list = addCard(cards, 4);
    list->addWidget(facts_);
    list->addWidget(specials_);
    list->addWidget(vocabulary_, 1);
    addCard(cards, 3)->addWidget(sample_);
    QVBoxLayout* column = makeColumn(this);
    column->addWidget(notice_);
    column->addWidget(empty_, 1);
    column->addWidget(content_, 1);

    connect(sample_, &SamplePane::tokenChosen, this, [this](text::Token token) {
        if (static_cast<size_t>(token) >= mostTableRows) return;
        vocabulary_->clearQuery();
        vocabulary_->select(token, {token});
    });
    connect(&exploration, &Exploration::modelChanged, this, [this] {
        forget();
        if (isVisible()) load({});
    });
}

void TokenizerTab::showEvent(QShowEvent*) {
    if (!requested_) load({});
}

void TokenizerTab::forget() {
    lane_.abandon();
    requested_ = false;
    vocabulary_->setRows(nullptr);
    sample_->setTokenizer(nullptr, nullptr);
    showOnly(tr("Reading the vocabulary…"));
}

void TokenizerTab::load(const QString& preTokenizer) {
    if (!exploration_.model()) return;
    requested_ = true;
    lane_.start(
        {},
        [model = exploration_.model(), preTokenizer](const Progress& progress) {
            const gguf::Metadata& metadata = model->file->metadata();
            Loaded loaded;
            loaded.tokens = std::make_shared<text::TokenList>(metadata);
            progress.throwIfCancelled();
            try {
                loaded.tokenizer = std::make_shared<text::Tokenizer>(metadata, preTokenizer.toStdString());
            } catch (const Error&) {
                loaded.failure = currentFailure();
            }
            return loaded;
        },
        [this, preTokenizer](const Loaded& loaded) { present(loaded, preTokenizer); },
        [this](const Failure& failure) { showOnly(failure.text); });
}

void TokenizerTab::present(const Loaded& loaded, const QString& preTokenizer) {
    const text::TokenList& tokens = *loaded.tokens;
    if (tokens.size() == 0) {
        const bool claimsOne =
            !tokens.kind().empty() && tokens.kind() != "none" && tokens.kind() != "no_vocab";
        return showOnly(claimsOne
                            ? loaded.failure.text
                            : tr("This file has no tokenizer.\nProjectors, adapters, importance matrices "
                                 "and image models use that of another file. Open a language model to "
                                 "search its vocabulary."));
    }
    const bool chosen = !preTokenizer.isEmpty();
    const QString stated = fromUtf8(exploration_.model()->file->metadata().label("tokenizer.ggml.pre"));
    facts_->setText(factsOf(tokens, loaded.tokenizer.get(), chosen ? preTokenizer : stated));
    specials_->setText(specialsOf(tokens));
    specials_->setVisible(!tokens.named().empty());
    vocabulary_->setColumnShown(VocabularyRows::Score, tokens.hasScores());
    vocabulary_->setRows(std::make_shared<VocabularyRows>(loaded.tokens));
    sample_->setTokenizer(loaded.tokenizer, loaded.tokens);
    sample_->parentWidget()->setVisible(loaded.tokenizer != nullptr);
    empty_->hide();
    content_->show();

    if (!loaded.tokenizer) {
        notice_->say(tr("You can search this vocabulary, but not try a text.") + u' ' + loaded.failure.text);
    } else if (chosen) {
        notice_->say(tr("Text is split by your choice, %1, which may not be how the model was trained.")
                         .arg(preTokenizer));
    }
    if (chosen || loaded.failure.kind == Failure::Kind::PreTokenizer) {
        QStringList names;
        for (const std::string& name : text::preTokenizerNames()) names << fromUtf8(name);
        if (chosen) names.move(names.indexOf(preTokenizer), 0);
        notice_->offer(tr("Use this pre-tokenizer"), [this](const QString& name) { load(name); }, names);
    }
}

void TokenizerTab::showOnly(const QString& text) {
    notice_->hide();
    content_->hide();
    empty_->setText(text);
    empty_->show();
}

}  // namespace qs::ui
