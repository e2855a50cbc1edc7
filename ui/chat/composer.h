#pragma once

#include <QFrame>

class QLabel;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;

namespace qs::ui {

/// Where the user writes, with the context meter and the button that sends or stops.
class Composer : public QFrame {
    Q_OBJECT
public:
    enum class Mode : uint8_t { Waiting, CanSend, CanStop };

    explicit Composer(QAction* newChat);

    void setMode(Mode mode);
    /// A `length` of 0 hides the meter.
    void showContext(int used, int length);
    /// Puts back a message that got no reply, ahead of anything typed since.
    void restore(const QString& message);
    /// Submits a restored message again, unless the user has changed it. The text after it stays.
    void resubmit(const QString& message);

signals:
    void submitted(const QString& message);
    void stopRequested();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void submit();
    void refresh();

    Mode mode_ = Mode::Waiting;
    QPlainTextEdit* editor_;
    QProgressBar* meter_;
    QLabel* context_;
    QPushButton* button_;
};

}  // namespace qs::ui
