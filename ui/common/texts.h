#pragma once

#include <QString>
#include <filesystem>
#include <string_view>
#include <vector>

class QMimeData;

namespace qs::ui {

QString fromUtf8(std::string_view text);
QString fromPath(const std::filesystem::path& path);
std::filesystem::path toPath(const QString& path);
/// Of what was dropped or pasted.
QStringList localFiles(const QMimeData& data);

QString bytesText(uint64_t bytes);
/// With the locale's digit grouping.
QString numberText(qint64 number);
/// A weight or a statistic to `digits` significant digits, with a true minus sign. A dash for NaN.
QString valueText(double value, int digits = 3);
/// The same for a number from a file, where NaN is itself and not a missing figure.
QString weightText(double value, int digits = 3);
QString percentText(uint64_t part, uint64_t whole);
/// "4096 × 14336", in file order.
QString shapeText(const std::vector<uint64_t>& shape);
/// Facts on one line, with dots between them.
QString joinFacts(const QStringList& facts);
/// At most `limit` characters, ending in an ellipsis if cut.
QString shortened(const QString& text, qsizetype limit);

/// Outside text for a tooltip, which would otherwise read it as HTML.
QString plainToolTip(const QString& text);
/// Outside text for a menu or a button, where & marks a mnemonic and a tab starts a shortcut.
QString plainCaption(const QString& text);

/// Orders runs of digits by value, so that blk.2 comes before blk.10.
bool naturalLess(QStringView left, QStringView right);

}  // namespace qs::ui
