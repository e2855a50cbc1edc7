#pragma once

#include <QColor>
#include <QFont>
#include <cstdint>

class QIcon;

namespace qs::ui {

class Settings;

enum class Token : uint8_t {
    // clang-format off
    Window, Rail, Card, Well, Raised, Bubble, Selection, Track, Bar, Border, Outline,
    Text, Muted, Faint, Accent, AccentHover, Link, Handle, Warning, WarningFill, WarningBorder,
    Good, Danger, Plot, PlotSoft, Positive, Negative, Cache, Compute, Program, Others, Keyword,
    // clang-format on
};

/// A token's colour in the look that the application has now.
QColor colour(Token token);
/// The colour of a tensor type, from its bits per weight. It darkens steadily from 1 to 16 bits, so the order
/// holds without hue. Wider types, and those of unknown size (0), are grey.
QColor typeColour(double bitsPerWeight);
/// For an amount, from dark at 0 to bright at 1.
QColor amountColour(double share);
/// For a signed amount: blue at -1, the background at 0 and orange at 1.
QColor signedColour(double strength);
/// For things without an order. The first nine stay apart for colour-blind eyes.
QColor categoryColour(size_t index);
/// An icon from resources/icons that follows the look. A checked button shows it in the link colour.
QIcon themedIcon(const QString& name, Token token = Token::Muted);
QFont fixedFont();
/// For painted labels.
QFont smallFont();

/// Gives the application its light or dark look.
class Theme {
public:
    enum class Choice : uint8_t { System, Light, Dark };

    explicit Theme(Settings& settings);

    Choice choice() const { return choice_; }
    void choose(Choice choice);
    /// What the desktop asks for. System stands for no preference, which leaves it to the platform's palette.
    void setDesktopPreference(Choice preference);

private:
    void apply() const;

    Settings& settings_;
    Choice choice_ = Choice::System;
    Choice desktop_ = Choice::System;
    bool platformIsDark_;
};

}  // namespace qs::ui
