#pragma once

// Menus that the Compare and Quantize pages share.

#include <QString>
#include <functional>

#include "compare/sample_text.h"

class QMenu;
class QWidget;

namespace qs::ui {

/// A text that a model can be run on.
struct TextSource {
    QString name;
    std::function<compare::SampleText()> read;  ///< Called away from the UI thread.
};

TextSource bundledTextSource();

/// Offers the bundled text, the user's chats and a file. `owner` is the parent of the file dialog.
void addTextChoices(QMenu* menu, QWidget* owner, const QString& chosenName,
                    const std::function<void(const TextSource&)>& choose);

/// Offers the powers of two up to the model's trained length, which is 0 if it is not known.
void addContextChoices(QMenu* menu, uint64_t trained, int chosen, const std::function<void(int)>& choose);

/// The context that a model of this trained length starts with.
int usualContext(uint64_t trained);

}  // namespace qs::ui
