#include "explore/health/checksum_card.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QPlainTextEdit>
#include <QProgressBar>

#include "common/notice.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "explore/exploration.h"

namespace qs::ui {
namespace {

using PinState = integrity::PinStatus::State;

void setLines(QPlainTextEdit* box, int lines) {
    constexpr int frameAndPadding = 22;
    box->setFixedHeight(lines * box->fontMetrics().lineSpacing() + frameAndPadding);
}

QPlainTextEdit* makeBox(const QString& accessibleName, const char* role) {
    auto* box = new QPlainTextEdit;
    setRole(box, role);
    box->setAccessibleName(accessibleName);
    box->setFont(fixedFont());
    box->setTabChangesFocus(true);
    setLines(box, 2);
    return box;
}

void showText(QLabel* label, const QString& text) {
    label->setText(text);
    label->setVisible(!text.isEmpty());
}

}  // namespace

/// A failure is kept and not thrown, so that an unreadable store of pins does not cost the user the
/// checksums.
struct ChecksumCard::PinReading {
    explicit PinReading(const std::function<integrity::PinStatus()>& read) {
        try {
            status = read();
        } catch (const Error& error) {
            failure = fromUtf8(error.what());
        }
    }

    std::optional<integrity::PinStatus> status;
    QString failure;
};

ChecksumCard::ChecksumCard(Exploration& exploration)
    : exploration_(exploration),
      main_(makeButton({})),
      hint_(makeParagraph({}, "muted")),
      progress_(makeProgressBar(tr("Progress of the checksum"))),
      digests_(makeBox(tr("SHA-256"), "code")),
      pasted_(makeBox(tr("Expected SHA-256"), "")),
      verdict_(makeParagraph()),
      match_(makeParagraph({}, "good")),
      mismatch_(new Notice(u"mismatchNotice"_qs, Notice::Dismissal::Never)),
      pinText_(makeParagraph({}, "muted")),
      pin_(makeButton({})),
      unpin_(makeButton(tr("Unpin"))),
      trouble_(new Notice(u"pinNotice"_qs, Notice::Dismissal::Never)),
      hashLane_(exploration.jobs()),
      pinLane_(exploration.jobs()) {
    layOut();
    connect(&exploration, &Exploration::modelChanged, this, &ChecksumCard::startOver);
    connect(&exploration.jobs(), &Jobs::changed, this, [this] {
        if (const auto status = hashLane_.status()) showProgress(progress_, *status);
    });
    connect(main_, &QPushButton::clicked, this, &ChecksumCard::computeCancelOrCopy);
    connect(pasted_, &QPlainTextEdit::textChanged, this, &ChecksumCard::readPasted);
    connect(pin_, &QPushButton::clicked, this, [this] { compute(Then::Pin); });
    connect(unpin_, &QPushButton::clicked, this,
            [this] { refresh([](const gguf::File& file) { integrity::unpin(file.shardPaths()); }); });
    startOver();
}

void ChecksumCard::layOut() {
    setRole(this, "card");
    setAccessibleName(tr("Checksum"));
    QLabel* heading = makeLabel(tr("Checksum"), "heading");
    heading->setToolTip(
        tr("A SHA-256 is a fingerprint of a file's bytes. Any change to the file gives another one."));
    digests_->setReadOnly(true);
    digests_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    pasted_->setPlaceholderText(tr("Paste a SHA-256 to compare"));
    pasted_->setToolTip(tr("The value on the download page, or lines from sha256sum."));
    pin_->setToolTip(tr("Remember the SHA-256 that the file has now."));
    unpin_->setToolTip(tr("Forget the pinned SHA-256."));

    QVBoxLayout* column = makeColumn(this, gap, 8);
    QHBoxLayout* top = makeRow();
    column->addLayout(top);
    top->addWidget(heading, 1);
    top->addWidget(main_);
    for (QWidget* widget : std::initializer_list<QWidget*>{hint_, progress_, digests_, pasted_, verdict_,
                                                           match_, mismatch_, trouble_}) {
        column->addWidget(widget);
    }
    QHBoxLayout* bottom = makeRow(nullptr, 0, 8);
    column->addLayout(bottom);
    bottom->addWidget(pinText_, 1);
    bottom->addWidget(pin_);
    bottom->addWidget(unpin_);
    column->addStretch();
}

void ChecksumCard::showEvent(QShowEvent* event) {
    QFrame::showEvent(event);
    if (!hashLane_.busy() && !pinLane_.busy()) refresh();
}

void ChecksumCard::startOver() {
    hashLane_.abandon();
    pinLane_.abandon();
    checksums_.clear();
    pinStatus_.reset();
    trouble_->hide();
    pasted_->clear();
    readPasted();
    setEnabled(exploration_.model() != nullptr);
    if (isVisible()) refresh();
}

void ChecksumCard::computeCancelOrCopy() {
    if (hashLane_.busy()) return hashLane_.cancel();
    if (checksums_.empty()) return compute(Then::Show);
    QGuiApplication::clipboard()->setText(digests_->toPlainText());
}

void ChecksumCard::compute(Then then) {
    afterHashing_ = then;
    if (hashLane_.busy()) return;
    progress_->reset();
    hashLane_.start(
        tr("Computing the SHA-256…"),
        [file = exploration_.model()->file, known = checksums_](const Progress& progress) {
            const integrity::Checksums checksums = integrity::computeChecksums(*file, progress, known);
            return std::pair(checksums, PinReading([&] { return integrity::checkPin(*file, checksums); }));
        },
        [this](const std::pair<integrity::Checksums, PinReading>& result) {
            checksums_ = result.first;
            showDigests();
            compare();
            adopt(result.second);
            if (afterHashing_ != Then::Pin || doubted_) return;
            refresh([checksums = checksums_](const gguf::File& file) { integrity::pin(file, checksums); });
        },
        [this](const Failure& failure) {
            checksums_.clear();
            if (!expected_.empty()) hideVerdict();
            fail(failure);
        });
    showState();
}

void ChecksumCard::refresh(const FileAction& change) {
    if (!exploration_.model()) return;
    pinLane_.start(
        {},
        [file = exploration_.model()->file, change](const Progress&) {
            if (change) change(*file);
            return PinReading([&] { return integrity::pinStatus(*file); });
        },
        [this](const PinReading& reading) { adopt(reading); },
        [this](const Failure& failure) { fail(failure); });
}

void ChecksumCard::adopt(const PinReading& reading) {
    pinStatus_ = reading.status;
    if (!pinStatus_) {
        trouble_->say(reading.failure);
    } else if (pinStatus_->state == PinState::Changed) {
        trouble_->say(fromUtf8(pinStatus_->text));
    } else {
        trouble_->hide();
    }
    showState();
}

void ChecksumCard::fail(const Failure& failure) {
    if (failure.kind != Failure::Kind::Cancelled) trouble_->say(failure.text);
    showState();
}

void ChecksumCard::hideVerdict() {
    verdict_->hide();
    match_->hide();
    mismatch_->hide();
}

void ChecksumCard::readPasted() {
    const QString text = pasted_->toPlainText().trimmed();
    expected_.clear();
    doubted_ = false;
    hideVerdict();
    try {
        if (!text.isEmpty()) expected_ = integrity::parseExpected(text.toStdString());
    } catch (const Error& error) {
        doubted_ = true;
        showText(verdict_, fromUtf8(error.what()));
    }
    // Even with checksums in hand, as the file may have changed since. That is quick if it has not.
    if (!expected_.empty() && !hashLane_.busy()) return compute(Then::Show);
    showState();
}

void ChecksumCard::compare() {
    if (expected_.empty()) return;
    hideVerdict();
    try {
        const auto comparison = integrity::compare(*exploration_.model()->file, checksums_, expected_);
        const QString text = fromUtf8(comparison.text);
        doubted_ = comparison.overall == integrity::Match::Different;
        if (doubted_) {
            mismatch_->say(text);
        } else if (comparison.overall == integrity::Match::Same) {
            showText(match_, u"✓ "_qs + text);
        } else {
            showText(verdict_, text);
        }
    } catch (const Error& error) {
        doubted_ = true;
        showText(verdict_, fromUtf8(error.what()));
    }
}

void ChecksumCard::showDigests() {
    constexpr int linesForShards = 6;
    const bool single = checksums_.size() == 1;
    digests_->setPlainText(
        fromUtf8(single ? checksums_[0].sha256 : integrity::checksumLines(checksums_)).trimmed());
    setLines(digests_, single ? 2 : linesForShards);
}

void ChecksumCard::showState() {
    const bool hashing = hashLane_.busy();
    const bool known = !checksums_.empty();
    main_->setText(hashing ? tr("Cancel") : known ? tr("Copy") : tr("Compute"));
    main_->setAccessibleName(hashing ? tr("Cancel the checksum")
                             : known ? tr("Copy the SHA-256")
                                     : tr("Compute the SHA-256"));
    progress_->setVisible(hashing && !known);
    digests_->setVisible(known);
    const ModelPtr& model = exploration_.model();
    showText(hint_, known || !model ? QString()
                    : hashing ? tr("Reading %1…").arg(bytesText(model->file->fileBytes()))
                              : tr("The SHA-256 shows whether this is exactly the file that was published. "
                                   "Computing it reads all %1.")
                                    .arg(bytesText(model->file->fileBytes())));

    const PinState state = pinStatus_ ? pinStatus_->state : PinState::NotPinned;
    const bool pinned = state != PinState::NotPinned;
    const bool pinnable = !pinned || state == PinState::Changed;
    const bool focusOnPins = pin_->hasFocus() || unpin_->hasFocus();
    pinText_->setText(!pinStatus_            ? QString()
                      : pinnable && doubted_ ? tr("It cannot be pinned while the pasted value disagrees.")
                      : state == PinState::Changed ? tr("Chat is refused until you unpin it or pin it again.")
                      : pinned ? fromUtf8(pinStatus_->text)
                               : tr("Not pinned. A pinned file is refused for chat if it changes."));
    pin_->setText(pinned ? tr("Pin again") : tr("Pin"));
    pin_->setEnabled(pinStatus_ && !doubted_);
    pin_->setVisible(pinnable);
    unpin_->setVisible(pinned);
    if (focusOnPins && !pin_->hasFocus() && !unpin_->hasFocus()) (pinned ? unpin_ : pin_)->setFocus();
}

}  // namespace qs::ui
