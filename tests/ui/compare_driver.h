#pragma once

#include <QDialog>
#include <QFileDialog>
#include <QLineEdit>
#include <QTableWidget>

#include "compare/compare_page.h"
#include "compare/variants/variant_table.h"
#include "support/tiny_model.h"
#include "ui/window_driver.h"

namespace qs::test {

/// For whatever runs a model, which a loaded machine may slow a great deal.
constexpr int runPatience = 120'000;

/// The window on its Compare page, and what a user does there.
struct CompareDriver : WindowDriver {
    using enum ui::VariantTable::Column;

    CompareDriver() { QApplication::setAttribute(Qt::AA_DontUseNativeDialogs); }

    ui::ComparePage* page() const { return window->findChild<ui::ComparePage*>(); }
    ui::Lineup& lineup() const { return *page()->findChild<ui::Lineup*>(); }
    QTableWidget* table() const { return findByAccessibleName<QTableWidget>("Variants"); }
    QStringList variants(int which = Name) const { return column("Variants", which); }
    QString notice() const {
        auto* shown = find<QWidget>("compareNotice");
        return shown->isVisible() ? shown->accessibleName() : QString();
    }

    void settle() const { QTRY_VERIFY_WITH_TIMEOUT(!services->jobs.status(), runPatience); }

    void compare(const QString& path) const {
        open(path);
        click("Compare");
        settle();
    }

    void selectVariant(int row) const {
        QTest::mouseClick(table()->viewport(), Qt::LeftButton, {},
                          table()->visualItemRect(table()->item(row, Name)).center());
    }

    void openTab(const QString& caption, const QString& bar = "Ways to compare") const {
        auto* tabs = findByAccessibleName<QTabBar>(bar);
        int index = 0;
        while (index < tabs->count() && tabs->tabText(index) != caption) ++index;
        QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(index).center());
        QCOMPARE(tabs->currentIndex(), index);
    }

    /// Each caption is the start of an entry in the menu that the one before it opens.
    void pick(QMenu* menu, const QStringList& captions) const {
        QVERIFY(menu);
        menu->popup({});
        for (QAction* entry : menu->actions()) {
            if (!entry->text().remove('&').startsWith(captions.front())) continue;
            if (entry->menu()) {
                pick(entry->menu(), captions.mid(1));
                return menu->hide();
            }
            QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(entry).center());
            return;
        }
        QFAIL(qPrintable("no entry says " + captions.front()));
    }

    QMenu* menuOf(const QString& caption) const {
        for (auto* button : window->findChildren<QPushButton*>()) {
            if (button->isVisible() && button->text().startsWith(caption)) return button->menu();
        }
        return nullptr;
    }

    void change(int row, const QStringList& captions) const {
        pick(qobject_cast<QPushButton*>(table()->cellWidget(row, More))->menu(), captions);
        settle();
    }

    /// Answers the file dialog that is open.
    void giveFile(const std::filesystem::path& path) const {
        QPointer<QDialog> dialog = window->findChild<QFileDialog*>();
        QVERIFY(dialog);
        dialog->findChild<QLineEdit*>("fileNameEdit")->setText(ui::fromPath(path));
        dialog->accept();
        QTRY_VERIFY(!dialog);
        window->activateWindow();
        settle();
    }

    void addFile(const QString& path) const {
        pick(menuOf("Add variant"), {"Other files"});
        giveFile(ui::toPath(path));
    }

    void askAll(const QString& prompt) const {
        auto* box = findByAccessibleName<QPlainTextEdit>("Prompt for the variants");
        QTest::keyClicks(box, prompt);
        QTest::keyClick(box, Qt::Key_Return);
        settle();
    }

    /// Null unless it is on show.
    QPlainTextEdit* replyOf(const QString& label) const {
        for (auto* reply : page()->findChildren<QPlainTextEdit*>()) {
            if (reply->isVisible() && reply->accessibleName() == "Reply of " + label) return reply;
        }
        return nullptr;
    }

    /// A tiny F16 model, and "Q8_0" beside it, which is the same but for one tensor of other weights.
    QString writeDamagedPair(const std::string& damaged = "blk.1.ffn_down.weight") const {
        TinyModel model({.type = quant::Type::F16, .context = 1024});
        model.write(scratch / "tiny-F16.gguf");
        TinyTensor& tensor = model.tensor(damaged);
        tensor.type = quant::Type::Q8_0;
        tensor.bytes = randomWeights(tensor.type, tensor.shape[0] * tensor.shape[1], 0.1F, model.random);
        model.metadata.set("general.file_type", gguf::Value::scalar(uint32_t{7}));
        return ui::fromPath(model.write(scratch / "tiny-Q8_0.gguf"));
    }

    /// A few chunks, where the bundled text would be many.
    void useShortText() const {
        std::string text;
        for (int line = 0; line < 60; ++line) text += fmt::format("Line {} of a short text.\n", line * line);
        pick(menuOf("Text: "), {"A text file"});
        giveFile(scratch.write("short.txt", text));
    }
};

}  // namespace qs::test
