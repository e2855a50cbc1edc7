#pragma once

#include "chat/transcript/text_body.h"

namespace qs::ui {

/// Paints the rows that reach into `clip`, with the body's top left at `origin`.
void paintText(QPainter& painter, const TextBody& body, const QPoint& origin, QRect clip, const QColor& ink,
               const TextRange& selected);

}  // namespace qs::ui
