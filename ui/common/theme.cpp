#include "common/theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QSvgRenderer>
#include <array>
#include <span>

#include "common/settings.h"

namespace qs::ui {
namespace {

struct TokenColours {
    const char* name;
    QRgb light;
    QRgb dark;
};

/// In the order of Token.
constexpr std::array<TokenColours, 32> tokens{{
    {"window", 0xf5f6f8, 0x15171c},        {"rail", 0xeaecf0, 0x111216},
    {"card", 0xffffff, 0x1c1f26},          {"well", 0xf7f8fa, 0x111216},
    {"raised", 0xe6e9ee, 0x242832},        {"bubble", 0xe2e9f7, 0x232a3b},
    {"selection", 0xdae5fb, 0x232e49},     {"track", 0xdde1e8, 0x2b303b},
    {"bar", 0xc6d6f5, 0x2f3b5a},           {"border", 0xdfe2e8, 0x292d37},
    {"outline", 0xc6cbd5, 0x393f4c},       {"text", 0x1b1f27, 0xe6e8ec},
    {"muted", 0x596273, 0x98a0b0},         {"faint", 0x8d95a4, 0x666e7e},
    {"accent", 0x2f66dc, 0x386de0},        {"accentHover", 0x2556c2, 0x4a7cea},
    {"link", 0x2357c6, 0x8ab0ff},          {"handle", 0x2f66dc, 0xe6e8ec},
    {"warning", 0x8a5a00, 0xe6b450},       {"warningFill", 0xfff6e0, 0x2a2519},
    {"warningBorder", 0xe9cf94, 0x54461f}, {"good", 0x17753f, 0x5fcf94},
    {"danger", 0xbe2b2b, 0xff8a80},        {"plot", 0x3f78dc, 0x4f86e6},
    {"plotSoft", 0x8fb3f0, 0x9dbdff},      {"positive", 0xc24e00, 0xff8f33},
    {"negative", 0x1558c8, 0x3f97ff},      {"cache", 0xd9961a, 0xdfac45},
    {"compute", 0x2a9d6f, 0x4db88a},       {"program", 0x9a6fd0, 0xa98be0},
    {"others", 0x9aa2b1, 0x505767},        {"keyword", 0x7a3fc0, 0xb79cf0},
}};
static_assert(tokens.size() == static_cast<size_t>(Token::Keyword) + 1);

constexpr const char* themeKey = "theme";
constexpr std::array choiceNames{"system", "light", "dark"};
constexpr double smallestPointSize = 10;

QColor colourIn(bool dark, Token token) {
    const TokenColours& colours = tokens[static_cast<size_t>(token)];
    return dark ? colours.dark : colours.light;
}

bool paletteIsDark() {
    return QApplication::palette().color(QPalette::Window).lightness() < 128;
}

struct Stop {
    double at;
    QRgb rgb;
};

QColor blend(std::span<const Stop> stops, double at) {
    size_t upper = 1;
    while (upper + 1 < stops.size() && stops[upper].at < at) ++upper;
    const Stop& low = stops[upper - 1];
    const Stop& high = stops[upper];
    const double share = std::clamp((at - low.at) / (high.at - low.at), 0.0, 1.0);
    const auto mix = [&](int (*channel)(QRgb)) {
        return qRound(channel(low.rgb) * (1 - share) + channel(high.rgb) * share);
    };
    return {mix(qRed), mix(qGreen), mix(qBlue)};
}

QByteArray resource(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QPalette makePalette(bool dark) {
    QPalette palette(colourIn(dark, Token::Raised), colourIn(dark, Token::Window));
    const auto set = [&](Token token, std::initializer_list<QPalette::ColorRole> roles) {
        for (const auto role : roles) palette.setColor(role, colourIn(dark, token));
    };
    set(Token::Text, {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText});
    set(Token::Card, {QPalette::Base, QPalette::AlternateBase, QPalette::ToolTipBase});
    set(Token::Muted, {QPalette::PlaceholderText});
    set(Token::Accent, {QPalette::Highlight});
    set(Token::Link, {QPalette::Link});
    palette.setColor(QPalette::HighlightedText, Qt::white);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(QPalette::Disabled, role, colourIn(dark, Token::Faint));
    }
    return palette;
}

QString makeStyleSheet(bool dark) {
    QString sheet = QString::fromUtf8(resource(u":/style.qss"_qs));
    const auto define = [&](const char* name, const QString& value) {
        sheet.replace(u"@%1;"_qs.arg(QLatin1String(name)), value + u';');
    };
    for (const TokenColours& token : tokens)
        define(token.name, QColor(dark ? token.dark : token.light).name());
    const auto points = [](double scale) {
        return u"%1pt"_qs.arg(QApplication::font().pointSizeF() * scale);
    };
    define("smallFont", points(0.9));
    define("largeFont", points(1.15));
    define("titleFont", points(1.8));
    return sheet;
}

class ThemedIconEngine : public QIconEngine {
public:
    ThemedIconEngine(QByteArray svg, Token token) : svg_(std::move(svg)), token_(token) {}

    QIconEngine* clone() const override { return new ThemedIconEngine(svg_, token_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode, QIcon::State state) override {
        const QColor ink = colour(state == QIcon::On ? Token::Link : token_);
        QSvgRenderer(QByteArray(svg_).replace("currentColor", ink.name().toLatin1())).render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap result(size);
        result.fill(Qt::transparent);
        QPainter painter(&result);
        paint(&painter, result.rect(), mode, state);
        return result;
    }

private:
    QByteArray svg_;
    Token token_;
};

}  // namespace

QColor colour(Token token) {
    return colourIn(paletteIsDark(), token);
}

QColor typeColour(double bitsPerWeight) {
    // clang-format off
    constexpr auto stops = std::to_array<Stop>({
        {1, 0xf6eec0}, {1.6, 0xf5e7a4}, {2.6, 0xf5d13a}, {3.45, 0xb0c45a}, {4.5, 0x4db88a},
        {5.5, 0x3aa5c2}, {6.56, 0x4a88ee}, {8.5, 0x6244d4}, {16, 0x862f80},
    });
    // clang-format on
    if (!(bitsPerWeight > 0) || bitsPerWeight > stops.back().at) return QRgb{0x77797f};
    return blend(stops, bitsPerWeight);
}

QColor amountColour(double share) {
    constexpr auto stops = std::to_array<Stop>(
        {{0, 0x3d3591}, {0.3, 0x8e44a0}, {0.55, 0xd65f78}, {0.8, 0xf59c52}, {1, 0xf7dc66}});
    return blend(stops, share);
}

QColor signedColour(double strength) {
    const auto stops = std::to_array<Stop>({{-1, colour(Token::Negative).rgb()},
                                            {0, colour(Token::Well).rgb()},
                                            {1, colour(Token::Positive).rgb()}});
    return blend(stops, strength);
}

QColor categoryColour(size_t index) {
    constexpr auto colours = std::to_array<QRgb>(
        {0xe69f00, 0x56b4e9, 0x009e73, 0x4b4fc4, 0xf0e442, 0xcc79a7, 0xc24a0a, 0xbfe3d5, 0x5c5f66});
    return colours[index % colours.size()];
}

QIcon themedIcon(const QString& name, Token token) {
    return QIcon(new ThemedIconEngine(resource(u":/icons/%1.svg"_qs.arg(name)), token));
}

QFont fixedFont() {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(QApplication::font().pointSizeF() * 0.92);
    return font;
}

QFont smallFont() {
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * 0.85);
    return font;
}

Theme::Theme(Settings& settings) : settings_(settings), platformIsDark_(paletteIsDark()) {
    const QString saved = settings.value(themeKey).toString();
    for (size_t index = 0; index < choiceNames.size(); ++index) {
        if (saved == QLatin1String(choiceNames[index])) choice_ = static_cast<Choice>(index);
    }
    QApplication::setStyle(u"Fusion"_qs);
    QFont font = QApplication::font();
    font.setPointSizeF(std::max(font.pointSizeF(), smallestPointSize));
    QApplication::setFont(font);
    apply();
}

void Theme::choose(Choice choice) {
    choice_ = choice;
    settings_.setValue(themeKey, QLatin1String(choiceNames[static_cast<size_t>(choice)]));
    apply();
}

void Theme::setDesktopPreference(Choice preference) {
    if (std::exchange(desktop_, preference) != preference) apply();
}

void Theme::apply() const {
    const Choice wanted = choice_ == Choice::System ? desktop_ : choice_;
    const bool dark = wanted == Choice::System ? platformIsDark_ : wanted == Choice::Dark;
    // Styled widgets hold on to the palette that they were polished with until the sheet is taken off.
    qApp->setStyleSheet({});
    QApplication::setPalette(makePalette(dark));
    qApp->setStyleSheet(makeStyleSheet(dark));
}

}  // namespace qs::ui
