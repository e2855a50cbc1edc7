#pragma once

#include <QFrame>

#include "common/jobs.h"
#include "integrity/expected.h"
#include "integrity/pins.h"

class QLabel;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;

namespace qs::ui {

class Exploration;
class Notice;

/// The file's SHA-256, to check against a pasted value and to pin. Nothing is hashed until the user asks.
class ChecksumCard : public QFrame {
    Q_OBJECT
public:
    explicit ChecksumCard(Exploration& exploration);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct PinReading;
    enum class Then : uint8_t { Show, Pin };
    using FileAction = std::function<void(const gguf::File&)>;

    void layOut();
    void startOver();
    void computeCancelOrCopy();
    void compute(Then then);
    /// Reads the pin's state anew, after `change` if there is one.
    void refresh(const FileAction& change = {});
    void adopt(const PinReading& reading);
    void fail(const Failure& failure);
    void hideVerdict();
    void readPasted();
    void compare();
    void showDigests();
    void showState();

    Exploration& exploration_;
    integrity::Checksums checksums_;  ///< Empty until they are computed.
    std::vector<integrity::Expected> expected_;
    std::optional<integrity::PinStatus> pinStatus_;
    bool doubted_ = false;  ///< What is pasted does not bear the file out.
    Then afterHashing_ = Then::Show;

    QPushButton* main_;
    QLabel* hint_;
    QProgressBar* progress_;
    QPlainTextEdit* digests_;
    QPlainTextEdit* pasted_;
    QLabel* verdict_;
    QLabel* match_;
    Notice* mismatch_;
    QLabel* pinText_;
    QPushButton* pin_;
    QPushButton* unpin_;
    Notice* trouble_;
    JobLane hashLane_;
    JobLane pinLane_;
};

}  // namespace qs::ui
