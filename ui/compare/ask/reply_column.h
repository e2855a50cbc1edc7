#pragma once

#include <QFrame>

#include "ask/answer.h"

class QLabel;
class QPlainTextEdit;
class QPushButton;

namespace qs::ui {

class CardHeading;

/// One variant's reply, with the place where it parts from the reference's and both models' odds there.
class ReplyColumn : public QFrame {
    Q_OBJECT
public:
    ReplyColumn(const QString& label, const QString& referenceLabel);

    void setIcon(const QIcon& icon);
    /// Shown, muted, above the reply.
    void setPreamble(const QString& preamble);
    /// Costs little when the text has only grown.
    void setAnswer(const ask::Answer& answer);
    void setCanBlame(bool canBlame);

signals:
    void blameWanted();

protected:
    void changeEvent(QEvent* event) override;

private:
    void showText(const std::string& text);
    void showOdds(const std::optional<ask::Parting>& parting);
    void mark();
    QString statusOf(const ask::Answer& answer) const;

    QString referenceLabel_;
    QString preamble_;
    std::string text_;
    int markStart_ = -1;  ///< In the document. -1 without a parting.
    int markEnd_ = -1;
    QLabel* status_;
    CardHeading* heading_;
    QPlainTextEdit* view_;
    QLabel* remark_;
    QFrame* fork_;
    QLabel* tokens_;
    QLabel* odds_;
    QPushButton* blame_;
};

}  // namespace qs::ui
