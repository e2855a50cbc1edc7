#include <QComboBox>
#include <QScrollBar>
#include <QToolTip>
#include <cmath>

#include "common/theme.h"
#include "explore/map/byte_layout.h"
#include "explore/map/overview.h"
#include "support/raw_gguf.h"
#include "window_driver.h"

using namespace qs;
using test::RawGguf;

namespace {

const std::vector<float> ramp{1, 2, 3, 4, 5, 6, 7, 8};

/// Four layers of two roles, of which layer 2 lacks one, and three experts in layer 0.
RawGguf smallModel() {
    RawGguf raw;
    raw.label("general.architecture", "x").pair("x.expert_used_count", 4, raw.number(1));
    raw.floats("token_embd.weight", ramp);
    for (const std::string layer : {"0", "1", "2", "3"}) {
        raw.floats("blk." + layer + ".attn_q.weight", ramp);
        if (layer != "2") raw.floats("blk." + layer + ".attn_k.weight", ramp);
    }
    raw.floats("blk.0.ffn_up.0.weight", ramp).floats("blk.0.ffn_up.1.weight", ramp);
    raw.values("blk.0.ffn_up.2.weight", 1, std::vector<uint16_t>(16, 0x3c00));
    return raw.floats("<b>odd", {0, 0, 0, 0, 0, 0, 800, NAN});
}

struct MapDriver : test::WindowDriver {
    explicit MapDriver(const std::string& bytes) {
        window->resize(1280, 720);
        open(ui::fromPath(scratch.write("model.gguf", bytes)));
        QTRY_COMPARE(exploration().pass(), ui::Exploration::Pass::Finished);
    }

    ui::TensorView* view() const {
        auto* map = findByAccessibleName<ui::TensorView>("Precision map");
        return map->isVisible() ? map : findByAccessibleName<ui::TensorView>("Byte layout");
    }
    int indexOf(const std::string& name) const {
        const gguf::File& file = *exploration().model()->file;
        return static_cast<int>(file.find(name) - file.tensors().data());
    }
    QRect area(const std::string& name) const { return view()->viewportArea(indexOf(name)); }
    void clickAt(QPoint position, Qt::KeyboardModifiers modifiers = {}) const {
        QTest::mouseClick(view()->viewport(), Qt::LeftButton, modifiers, position);
    }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const {
        QTest::keyClick(view(), key, modifiers);
    }
    QColor colourAt(QPoint position) const {
        return view()->viewport()->grab().toImage().pixelColor(position);
    }
    QString legend() const { return findByAccessibleName<QWidget>("Legend")->accessibleDescription(); }

    QString selected() const {
        QStringList names;
        for (const int tensor : exploration().selection()) {
            names << ui::fromUtf8(exploration().model()->file->tensors()[tensor].name);
        }
        return names.join(' ').remove("blk.").remove(".weight");
    }
    QString tipAt(QPoint position) const {
        QHelpEvent event(QEvent::ToolTip, position, view()->viewport()->mapToGlobal(position));
        QApplication::sendEvent(view()->viewport(), &event);
        return QToolTip::text();
    }
};

/// CIELAB of a colour as seen through a matrix on linear RGB.
std::array<double, 3> seen(const QColor& colour, const std::array<double, 9>& eye) {
    const auto times = [](const std::array<double, 9>& matrix, const std::array<double, 3>& vector) {
        std::array<double, 3> product{};
        for (size_t at = 0; at < matrix.size(); ++at) product[at / 3] += matrix[at] * vector[at % 3];
        return product;
    };
    std::array<double, 3> rgb{colour.redF(), colour.greenF(), colour.blueF()};
    for (double& value : rgb)
        value = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    auto xyz =
        times({0.4339, 0.3762, 0.1899, 0.2126, 0.7152, 0.0722, 0.0177, 0.1095, 0.8728}, times(eye, rgb));
    for (double& value : xyz) value = std::cbrt(value);
    return {116 * xyz[1] - 16, 500 * (xyz[0] - xyz[1]), 200 * (xyz[1] - xyz[2])};
}

}  // namespace

class MapTest : public QObject {
    Q_OBJECT
private slots:
    void selectsByMouse() {
        const MapDriver map(smallModel().bytes());
        QVERIFY(map.shows("4 layers · 1 of 3 experts"));
        map.clickAt(map.area("blk.1.attn_q.weight").center());
        QCOMPARE(map.selected(), "1.attn_q");
        map.clickAt(map.area("blk.3.attn_k.weight").center(), Qt::ShiftModifier);
        QCOMPARE(map.selected(), "1.attn_q 1.attn_k 2.attn_q 3.attn_q 3.attn_k");
        map.clickAt(map.area("blk.3.attn_k.weight").center(), Qt::ControlModifier);
        map.clickAt(map.area("token_embd.weight").center(), Qt::ControlModifier);
        QCOMPARE(map.selected(), "token_embd 1.attn_q 1.attn_k 2.attn_q 3.attn_q");
        map.clickAt({4, map.area("blk.0.attn_k.weight").center().y()});
        QCOMPARE(map.selected(), "0.attn_k 1.attn_k 3.attn_k");
        map.clickAt({map.area("blk.3.attn_k.weight").center().x(), 4});
        QCOMPARE(map.selected(), "3.attn_q 3.attn_k");
        map.clickAt(
            {map.area("blk.2.attn_q.weight").center().x(), map.area("blk.0.attn_k.weight").center().y()});
        QCOMPARE(map.selected(), "3.attn_q 3.attn_k");
    }

    void selectsByKeyboard() {
        const MapDriver map(smallModel().bytes());
        map.exploration().select(map.indexOf("blk.1.attn_k.weight"));
        map.press(Qt::Key_Right);
        QCOMPARE(map.selected(), "3.attn_k");
        map.press(Qt::Key_Up, Qt::ShiftModifier);
        map.press(Qt::Key_Left, Qt::ShiftModifier);
        QCOMPARE(map.selected(), "2.attn_q 3.attn_q 3.attn_k");
        map.press(Qt::Key_Space, Qt::ShiftModifier);
        QCOMPARE(map.selected(), "0.attn_q 1.attn_q 2.attn_q 3.attn_q");
        for (const Qt::Key key : {Qt::Key_Home, Qt::Key_Down, Qt::Key_Down}) map.press(key);
        QCOMPARE(map.selected(), "0.ffn_up.0 0.ffn_up.1 0.ffn_up.2");
        map.press(Qt::Key_Return);
        QCOMPARE(map.selected(), "0.ffn_up.1");
        map.press(Qt::Key_Space, Qt::ControlModifier);
        QCOMPARE(map.exploration().selection().size(), 5U);
        map.press(Qt::Key_Down);
        QCOMPARE(map.selected(), "token_embd");
    }

    void coloursAndDescribes() {
        const MapDriver map(smallModel().bytes());
        const QRect experts = map.area("blk.0.ffn_up.0.weight");
        QCOMPARE(map.colourAt(experts.topLeft() + QPoint(4, 2)), ui::typeColour(16));
        QCOMPARE(map.colourAt(experts.bottomLeft() + QPoint(4, -2)), ui::typeColour(32));
        QVERIFY(map.tipAt(experts.center()).contains("1 × F16 · 2 × F32"));
        QVERIFY(map.tipAt(map.area("<b>odd").center()).contains("&lt;b&gt;odd"));
        QCOMPARE(map.legend(), "Has NaN or Inf");

        map.findByAccessibleName<QComboBox>("Colour by")->setCurrentText("Spread");
        QCOMPARE(map.legend(), "Standard deviation from 2.29 to 280 · All values equal · Has NaN or Inf");
        QCOMPARE(map.colourAt(map.area("blk.1.attn_k.weight").center()), ui::amountColour(0));
        map.click("By role");
        QVERIFY(map.findByAccessibleName<QWidget>("Bytes")->accessibleDescription().startsWith(
            "Attention 224 B"));
    }

    void marksTheRarerOfTwoTypesWithTheSameBits() {
        RawGguf raw;
        raw.values("blk.0.a", 1, std::vector<uint16_t>(32)).values("blk.1.a", 30, std::vector<uint16_t>(16));
        const MapDriver map(raw.bytes());
        QCOMPARE(map.colourAt(map.area("blk.0.a").center()), ui::typeColour(16));
        QCOMPARE(map.colourAt(map.area("blk.1.a").topLeft() + QPoint(4, 4)), ui::typeColour(16));
        QVERIFY(map.colourAt(map.area("blk.1.a").center()) != ui::typeColour(16));
    }

    void laysOutTheBytesOfACutFile() {
        std::string bytes = smallModel().bytes();
        bytes.resize(bytes.size() - 48);
        const MapDriver map(bytes);
        map.click("Byte layout");
        QVERIFY(map.legend().contains("Unreadable") && map.legend().contains("Missing"));
        QCOMPARE(map.colourAt(map.area("<b>odd").center()), map.colourAt({0, 0}));
        map.clickAt(map.area("blk.1.attn_q.weight").center());
        map.press(Qt::Key_Right, Qt::ShiftModifier);
        QCOMPARE(map.selected(), "1.attn_q 1.attn_k");
        const size_t offset = smallModel().bytes().size() - 32;
        QVERIFY(map.tipAt(map.area("<b>odd").center()).contains("From byte " + QLocale().toString(offset)));
        map.press(Qt::Key_End);
        QCOMPARE(map.selected(), "<b>odd");
    }

    void scrollsAndPicturesALargeModel() {
        RawGguf raw;
        for (int layer = 0; layer < 200; ++layer) {
            for (int role = 10; role < 50; ++role)
                raw.floats(fmt::format("blk.{}.part{}", layer, role), ramp);
        }
        const MapDriver map(raw.bytes());
        map.exploration().select(map.indexOf("blk.199.part49"));
        QVERIFY(map.view()->viewport()->rect().contains(map.area("blk.199.part49")));
        map.clickAt({4, map.area("blk.199.part49").center().y()});
        QCOMPARE(map.exploration().selection().size(), 200U);
        const QImage picture = map.window->findChild<ui::Overview*>()->picture();
        QVERIFY(picture.deviceIndependentSize().height() > 80 * map.area("blk.0.part10").height());
    }

    void survivesImpossibleTables() {
        RawGguf raw = smallModel();
        raw.entry("far", {8}, 0, uint64_t{1} << 56).entry("beyond", {8}, 0, UINT64_MAX);
        raw.entry("overlaps", {64}, 0, 32)
            .entry("empty", {0}, 0, 0)
            .entry("vast", {uint64_t{1} << 56}, 28, 64);
        for (const RawGguf& each : {raw, RawGguf()}) {
            const MapDriver map(each.bytes());
            QVERIFY(map.exploration().model());
            for (const char* caption : {"Byte layout", "Precision map"}) {
                map.click(caption);
                for (int tensor = 0; tensor < static_cast<int>(each.tensorCount); ++tensor) {
                    for (const Qt::Key key : {Qt::Key_Up, Qt::Key_Down, Qt::Key_Left, Qt::Key_Right}) {
                        map.exploration().select(tensor);
                        map.press(key, Qt::ShiftModifier);
                        QVERIFY(!map.exploration().selection().empty());
                    }
                }
                map.press(Qt::Key_A, Qt::ControlModifier);
                QCOMPARE(map.exploration().selection().size(), each.tensorCount);
                QVERIFY(!map.window->findChild<ui::Overview*>()->picture().isNull());
            }
        }
    }

    void commonTypesStayApartForColourBlindEyes() {
        // Full protanopia and deuteranopia, after Machado, Oliveira and Fernandes (2009).
        const std::array<std::array<double, 9>, 2> eyes{{
            {0.152, 1.053, -0.205, 0.115, 0.786, 0.099, -0.004, -0.048, 1.052},
            {0.367, 0.861, -0.228, 0.280, 0.673, 0.047, -0.012, 0.043, 0.969},
        }};
        const std::array bits{1.5625, 2.625, 3.4375, 4.5, 5.5, 6.5625, 8.5, 16.0, 32.0};
        for (const auto& eye : eyes) {
            for (size_t first = 0; first < bits.size(); ++first) {
                for (size_t second = 0; second < first; ++second) {
                    const auto a = seen(ui::typeColour(bits[first]), eye);
                    const auto b = seen(ui::typeColour(bits[second]), eye);
                    QVERIFY2(std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) > 15,
                             fmt::format("{} and {} bits", bits[first], bits[second]).c_str());
                }
            }
        }
    }
};

QTEST_MAIN(MapTest)
#include "map_test.moc"
