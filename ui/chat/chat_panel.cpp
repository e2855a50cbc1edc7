#include "chat/chat_panel.h"

#include <QAction>
#include <QComboBox>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QSlider>

#include "chat/sampling_form.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr int shortestContext = 128;
constexpr int longestContext = 1 << 20;

/// Powers of two, up to the length that the model was trained for.
std::vector<int> contextLengths(const ModelPtr& model) {
    int trained = 8192;
    const gguf::Value* stated =
        model ? model->file->metadata().find(model->summary.architecture + ".context_length") : nullptr;
    if (stated && !stated->isArray() && stated->holdsIntegers()) {
        trained = static_cast<int>(std::clamp<double>(stated->number(), 1, longestContext));
    }
    std::vector<int> lengths;
    for (int length = shortestContext; length < trained; length *= 2) lengths.push_back(length);
    lengths.push_back(trained);
    return lengths;
}

void addSection(QVBoxLayout* column, const QString& title, QWidget* body, bool open) {
    QPushButton* heading = makeButton(title, "section");
    heading->setCheckable(true);
    heading->setChecked(open);
    heading->setIconSize({11, 11});
    column->addSpacing(4);
    column->addWidget(heading);
    column->addWidget(body);
    const auto unfold = [heading, body](bool shown) {
        heading->setIcon(themedIcon(shown ? u"chevron-down"_qs : u"chevron-right"_qs));
        body->setVisible(shown);
    };
    QObject::connect(heading, &QPushButton::toggled, body, unfold);
    unfold(open);
}

}  // namespace

ChatPanel::ChatPanel(QAction* newChat)
    : length_(makeLabel({}, "heading")),
      slider_(new QSlider(Qt::Horizontal)),
      sampling_(new SamplingForm),
      systemPrompt_(new QPlainTextEdit),
      template_(new QComboBox),
      preTokenizer_(new QComboBox) {
    setRole(this, "card");
    setAccessibleName(tr("Chat settings"));
    setFixedWidth(fontMetrics().horizontalAdvance(u'0') * 40);

    QPushButton* fresh = makeButton(newChat->iconText());
    fresh->setObjectName("newChat");
    connect(fresh, &QPushButton::clicked, newChat, &QAction::trigger);
    systemPrompt_->setAccessibleName(tr("System prompt"));
    systemPrompt_->setPlaceholderText(
        tr("How the model should behave. Leave this empty for its own default."));
    systemPrompt_->setTabChangesFocus(true);
    systemPrompt_->setFixedHeight(fontMetrics().lineSpacing() * 4 + 22);

    auto* content = new QWidget;
    QVBoxLayout* column = makeColumn(content, gap, 6);
    column->addWidget(fresh);
    column->addSpacing(6);
    column->addWidget(makeContextSlider());
    addSection(column, tr("Sampling"), sampling_, true);
    addSection(column, tr("System prompt"), systemPrompt_, true);
    addSection(column, tr("Prompt format"), makeFormatChoices(), false);
    column->addStretch();

    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidget(content);
    makeColumn(this)->addWidget(scroller);
    setModel(nullptr);
}

QWidget* ChatPanel::makeContextSlider() {
    slider_->setAccessibleName(tr("Context length"));
    slider_->setToolTip(tr("How much of the conversation the model can see. More takes more memory."));
    slider_->setPageStep(1);
    slider_->setTracking(false);
    ignoreWheel(slider_);
    connect(slider_, &QSlider::sliderMoved, this, [this](int stop) { showContextLength(lengths_[stop]); });
    connect(slider_, &QSlider::valueChanged, this, [this](int stop) {
        settings_.contextLength = lengths_[stop];
        showContextLength(lengths_[stop]);
        emit loadSettingsChanged();
    });

    auto* part = new QWidget;
    QHBoxLayout* caption = makeRow();
    caption->addWidget(makeLabel(tr("Context")), 1);
    caption->addWidget(length_);
    QVBoxLayout* column = makeColumn(part, 0, 4);
    column->addLayout(caption);
    column->addWidget(slider_);
    return part;
}

QWidget* ChatPanel::makeFormatChoices() {
    auto* part = new QWidget;
    QVBoxLayout* column = makeColumn(part, 0, 5);
    const auto addChoice = [&](QComboBox* box, const QString& caption, const std::vector<std::string>& names,
                               QString LoadSettings::*field) {
        box->setAccessibleName(caption);
        ignoreWheel(box);
        box->addItem(tr("From the file"), QString());
        for (const std::string& name : names)
            box->addItem(tr("Built-in: %1").arg(fromUtf8(name)), fromUtf8(name));
        connect(box, &QComboBox::currentIndexChanged, this, [this, box, field] {
            settings_.*field = box->currentData().toString();
            emit loadSettingsChanged();
        });
        column->addWidget(makeLabel(caption));
        column->addWidget(box);
    };
    addChoice(template_, tr("Chat template"), text::builtinTemplateNames(), &LoadSettings::builtinTemplate);
    addChoice(preTokenizer_, tr("Pre-tokenizer"), text::preTokenizerNames(), &LoadSettings::preTokenizer);
    return part;
}

const runtime::Sampling& ChatPanel::sampling() const {
    return sampling_->sampling();
}

QString ChatPanel::systemPrompt() const {
    return systemPrompt_->toPlainText();
}

void ChatPanel::setModel(const ModelPtr& model) {
    const QSignalBlocker quiet(this);
    const QSignalBlocker quietSlider(slider_);
    template_->setCurrentIndex(0);
    preTokenizer_->setCurrentIndex(0);
    lengths_ = contextLengths(model);
    if (settings_.contextLength > lengths_.back()) settings_.contextLength = 0;
    slider_->setRange(0, static_cast<int>(lengths_.size()) - 1);
    showContextLength(settings_.contextLength);
}

void ChatPanel::showLoaded(int contextLength, const runtime::Sampling& defaults) {
    const QSignalBlocker quiet(slider_);
    const auto stop = std::lower_bound(lengths_.begin(), lengths_.end(), contextLength);
    slider_->setValue(static_cast<int>(stop - lengths_.begin()));
    showContextLength(contextLength);
    sampling_->setDefaults(defaults);
}

void ChatPanel::showContextLength(int length) {
    length_->setText(length > 0 ? tr("%Ln tokens", nullptr, length) : tr("Automatic"));
}

void ChatPanel::choosePreTokenizer(const QString& name) {
    preTokenizer_->setCurrentIndex(preTokenizer_->findData(name));
}

void ChatPanel::chooseTemplate(const QString& name) {
    template_->setCurrentIndex(template_->findData(name));
}

}  // namespace qs::ui
