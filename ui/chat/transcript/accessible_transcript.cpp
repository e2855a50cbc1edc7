#include "chat/transcript/accessible_transcript.h"

#include <QAccessibleWidget>

#include "chat/transcript/transcript.h"

namespace qs::ui {
namespace {

class AccessibleTranscript : public QAccessibleWidget {
public:
    explicit AccessibleTranscript(Transcript* transcript)
        : QAccessibleWidget(transcript, QAccessible::Document) {}

    /// The messages in sight.
    QString text(QAccessible::Text kind) const override {
        if (kind != QAccessible::Value && kind != QAccessible::Description)
            return QAccessibleWidget::text(kind);
        const auto* transcript = static_cast<Transcript*>(widget());
        QStringList messages;
        for (int index = std::max(transcript->indexAt(0), 0);
             index <= transcript->indexAt(transcript->height()); ++index)
            messages << transcript->textOf(index);
        return messages.join(u"\n\n");
    }
};

QAccessibleInterface* makeInterface(const QString&, QObject* object) {
    auto* transcript = qobject_cast<Transcript*>(object);
    return transcript ? new AccessibleTranscript(transcript) : nullptr;
}

}  // namespace

void makeTranscriptsAccessible() {
    QAccessible::installFactory(makeInterface);
}

}  // namespace qs::ui
