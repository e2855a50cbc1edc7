#include "common/texts.h"

#include <QFile>
#include <QLocale>
#include <QMimeData>
#include <QUrl>
#include <cmath>

#include "base/units.h"

namespace qs::ui {
namespace {

/// Takes the leading digits off `text` and returns them without their leading zeros.
QStringView takeNumber(QStringView& text) {
    while (text.startsWith(u'0')) text = text.sliced(1);
    qsizetype length = 0;
    while (length < text.size() && text[length].isDigit()) ++length;
    const QStringView number = text.first(length);
    text = text.sliced(length);
    return number;
}

}  // namespace

QString fromUtf8(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QString fromPath(const std::filesystem::path& path) {
    return QFile::decodeName(path.c_str());
}

std::filesystem::path toPath(const QString& path) {
    return QFile::encodeName(path).toStdString();
}

QStringList localFiles(const QMimeData& data) {
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) paths << url.toLocalFile();
    }
    return paths;
}

QString bytesText(uint64_t bytes) {
    return fromUtf8(formatBytes(bytes));
}

QString numberText(qint64 number) {
    return QLocale().toString(number);
}

QString valueText(double value, int digits) {
    if (std::isnan(value)) return u"–"_qs;
    // Adding zero turns -0 into 0. Whole numbers below a million need no exponent.
    const bool large = std::abs(value) >= std::pow(10, digits) - 0.5 && std::abs(value) < 1e6;
    return QLocale().toString(value + 0.0, large ? 'f' : 'g', large ? 0 : digits).replace(u'-', u'−');
}

QString weightText(double value, int digits) {
    return std::isnan(value) ? u"NaN"_qs : valueText(value, digits);
}

QString percentText(uint64_t part, uint64_t whole) {
    const double percent =
        100 * static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1));
    // Rounding must not turn a few into none, or nearly all into all.
    if (part > 0 && percent < 0.001) return u"< %1 %"_qs.arg(valueText(0.001));
    if (part < whole && percent > 99.9) return u"> %1 %"_qs.arg(valueText(99.9));
    return u"%1 %"_qs.arg(valueText(percent, percent < 10 ? 2 : 3));
}

QString shapeText(const std::vector<uint64_t>& shape) {
    QStringList sizes;
    for (const uint64_t size : shape) sizes << QString::number(size);
    return sizes.isEmpty() ? u"1"_qs : sizes.join(u" × ");
}

QString joinFacts(const QStringList& facts) {
    return facts.join(u" · ");
}

QString shortened(const QString& text, qsizetype limit) {
    if (text.size() <= limit) return text;
    const bool splitsPair = text[limit - 1].isLowSurrogate();
    return text.first(limit - (splitsPair ? 2 : 1)) + u'…';
}

QString plainToolTip(const QString& text) {
    return u"<p style='white-space:pre-wrap'>%1</p>"_qs.arg(shortened(text, 1000).toHtmlEscaped());
}

QString plainCaption(const QString& text) {
    return shortened(text, 100).simplified().replace(u'&', u"&&"_qs);
}

bool naturalLess(QStringView left, QStringView right) {
    while (!left.empty() && !right.empty()) {
        if (left.front().isDigit() && right.front().isDigit()) {
            const QStringView first = takeNumber(left);
            const QStringView second = takeNumber(right);
            if (first.size() != second.size()) return first.size() < second.size();
            if (first != second) return first < second;
        } else {
            if (left.front() != right.front()) return left.front() < right.front();
            left = left.sliced(1);
            right = right.sliced(1);
        }
    }
    return left.size() < right.size();
}

}  // namespace qs::ui
