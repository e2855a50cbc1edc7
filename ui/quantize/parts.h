#pragma once

// Small things that several views of the Quantize page use.

#include <QWidget>
#include <functional>

#include "quant/types.h"

class QBoxLayout;

namespace qs::ui {

/// Of the cards at the page's left, in lines of text.
constexpr int formWidth = 23;

QString typeText(quant::Type type);
QStringList textsOf(const std::vector<std::string>& lines);

/// Adds a line with `caption` at the left of `control`, and gives the control that name and `help`.
QWidget* addField(QBoxLayout* column, const QString& caption, const QString& help, QWidget* control);

/// Throws an Error that shows how to write a size.
uint64_t sizeIn(const QString& text);

/// Asks for an existing folder. The dialog starts in `folder`.
void askForFolder(QWidget* parent, const QString& title, const QString& folder,
                  const std::function<void(const QString& path)>& chosen);

/// What the page shows until it has a source.
QWidget* makeStartView(const std::function<void()>& chooseFile, const std::function<void()>& chooseFolder);

}  // namespace qs::ui
