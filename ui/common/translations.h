#pragma once

class QCoreApplication;

namespace qs::ui {

/// Loads Qt's and our own translations for the user's language, and sends the engine's messages through
/// them under the context "engine". Call it before any job starts.
void installTranslations(QCoreApplication& application);

}  // namespace qs::ui
