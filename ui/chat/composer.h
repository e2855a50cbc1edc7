#pragma once

#include <QFrame>

#include "chats/records.h"
#include "common/jobs.h"

class QLabel;
class QProgressBar;
class QPushButton;
class QVBoxLayout;

namespace qs::ui {

class MessageBox;

/// Where the user writes and attaches files, with the context meter and the button that sends or stops.
class Composer : public QFrame {
    Q_OBJECT
public:
    enum class Mode : uint8_t { Waiting, CanSend, CanStop };

    explicit Composer(Jobs& jobs);

    void setMode(Mode mode);
    /// A `length` of 0 hides the meter.
    void showContext(int used, int length);
    /// Empty hides the switch.
    void showThinking(std::optional<bool> thinking);

    chats::Draft draft() const;
    /// The draft stays until remove() says that it was sent.
    void submit();
    /// Whether the draft begins with this message as restore() left it.
    bool holds(const chats::Draft& message) const;
    /// Leaves what was typed or attached since.
    void remove(const chats::Draft& sent);
    /// Puts back a message, ahead of anything typed since.
    void restore(const chats::Draft& message);

    void chooseFiles();
    void attach(const QStringList& paths);

signals:
    void submitted(const qs::chats::Draft& draft);
    void stopRequested();
    void draftChanged();
    void thinkingSwitched(bool thinking);
    void attachFailed(const QString& reason);
    /// Some of the files to attach turned out to be these.
    void modelsGiven(const QStringList& paths);

private:
    struct Files;
    void adopt(const Files& files);
    void showAttachments();
    void refresh();

    Mode mode_ = Mode::Waiting;
    std::vector<chats::Attachment> attachments_;
    QStringList reading_;
    QVBoxLayout* chips_;
    MessageBox* editor_;
    QPushButton* think_;
    QProgressBar* meter_;
    QLabel* context_;
    QPushButton* button_;
    JobLane lane_;
};

}  // namespace qs::ui
