#pragma once

#include <QString>

#include "chats/records.h"

namespace qs::ui {

/// More than the longest contexts can take.
constexpr size_t maxTextFileBytes = size_t{8} << 20;
constexpr size_t mostAttachments = 32;

/// A text file as UTF-8 with plain line ends. Throws an Error that says why it is not one.
chats::Attachment readTextFile(const QString& path);

/// Whether a dropped file is meant to be opened as a model and not attached.
bool isModelFile(const QString& path);

}  // namespace qs::ui
