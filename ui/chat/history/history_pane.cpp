#include "chat/history/history_pane.h"

#include <QDate>
#include <QEvent>
#include <QLineEdit>
#include <QMenu>
#include <QShortcut>
#include <QToolButton>

#include "chat/dialogue.h"
#include "chat/history/history_list.h"
#include "chat/markdown/export.h"
#include "chats/exchange.h"
#include "common/saver.h"
#include "common/services.h"
#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr size_t mostResults = 200;

}  // namespace

HistoryPane::HistoryPane(Services& services, Archive& archive, Dialogue& dialogue, QAction* newChat)
    : archive_(archive),
      dialogue_(dialogue),
      saver_(new Saver(services.jobs, services.settings, this)),
      model_(new HistoryModel(this)),
      list_(new HistoryList(model_)),
      search_(new QLineEdit),
      news_(makeParagraph({}, "caption")) {
    makeCommands();
    layOut(newChat);
    connect(search_, &QLineEdit::textChanged, this, &HistoryPane::refresh);
    connect(newChat, &QAction::triggered, search_, &QLineEdit::clear);
    connect(&archive, &Archive::listChanged, this, &HistoryPane::refresh);
    connect(list_, &HistoryList::chosen, &dialogue, &Dialogue::open);
    connect(model_, &HistoryModel::renamed, this,
            [this](chats::Id id, const QString& title) { dialogue_.rename(id, title.toStdString()); });
    connect(&dialogue, &Dialogue::opened, this, &HistoryPane::followDialogue);
    connect(&dialogue.replier(), &Replier::stateChanged, this, &HistoryPane::followDialogue);
    connect(saver_, &Saver::failed, this, &HistoryPane::failed);
    connect(saver_, &Saver::saved, this,
            [this](const QString& name) { tell(tr("Exported %1.").arg(shortened(name, 40))); });
    followDialogue();
}

void HistoryPane::makeCommands() {
    const auto add = [this](const QString& caption, const QKeySequence& key, auto action) {
        auto* command = new QAction(caption, this);
        command->setShortcut(key);
        connect(command, &QAction::triggered, this, action);
        commands_ << command;
        return command;
    };
    add(tr("&Find a chat"), QKeySequence::Find, [this] {
        emit wanted();
        search_->setFocus();
        search_->selectAll();
    });
    QAction* rename = add(tr("&Rename the chat"), Qt::Key_F2, [this] {
        emit wanted();
        list_->edit(model_->indexOf(dialogue_.chat()->header.id));
    });
    forOpenChat_ = {rename, add(tr("Export as &Markdown…"), {}, [this] { exportChat(false); }),
                    add(tr("Export as &JSON…"), {}, [this] { exportChat(true); }),
                    add(tr("&Delete the chat"), {}, &HistoryPane::deleteChat)};
    undo_ = add(tr("&Undo delete"), {}, &HistoryPane::undoDelete);
    add(tr("Export &all chats…"), {}, &HistoryPane::exportAll);
    add(tr("&Import chats…"), {}, &HistoryPane::chooseImport);

    list_->addActions(forOpenChat_);
    list_->setContextMenuPolicy(Qt::ActionsContextMenu);
    for (const auto& [key, command] :
         {std::pair(QKeySequence::Delete, forOpenChat_.back()), {QKeySequence::Undo, undo_}})
        new QShortcut(key, list_, command, &QAction::trigger, Qt::WidgetShortcut);
}

void HistoryPane::layOut(QAction* newChat) {
    setRole(this, "card");
    setAccessibleName(tr("History"));
    setFixedWidth(fontMetrics().horizontalAdvance(u'0') * 26);

    QPushButton* fresh = makeButton(newChat->iconText());
    connect(fresh, &QPushButton::clicked, newChat, &QAction::trigger);
    auto* more = new QToolButton;
    more->setIcon(themedIcon(u"three-dots"_qs));
    more->setAccessibleName(tr("Chat commands"));
    more->setToolTip(tr("Rename, export, import or delete"));
    auto* menu = new QMenu(this);
    menu->addActions(commands_.mid(1));
    connect(more, &QToolButton::clicked, this,
            [more, menu] { menu->popup(more->mapToGlobal(more->rect().bottomLeft())); });
    search_->setPlaceholderText(tr("Search chats"));
    search_->setAccessibleName(tr("Search chats"));
    search_->setClearButtonEnabled(true);
    search_->setMaxLength(500);
    QPushButton* undo = makeButton(tr("Undo"), "small");
    connect(undo, &QPushButton::clicked, undo_, &QAction::trigger);
    undoButton_ = undo;

    QHBoxLayout* top = makeRow(nullptr, 0, 4);
    top->addWidget(fresh, 1);
    top->addWidget(more);
    QHBoxLayout* bottom = makeRow(nullptr, 0, 6);
    bottom->addWidget(news_, 1);
    bottom->addWidget(undo);
    QVBoxLayout* column = makeColumn(this, gap, 8);
    column->addLayout(top);
    column->addWidget(search_);
    column->addWidget(list_, 1);
    column->addLayout(bottom);
    tell({});
}

void HistoryPane::showEvent(QShowEvent*) {
    refresh();
}

/// Another running copy may have changed the history meanwhile.
void HistoryPane::changeEvent(QEvent* event) {
    QFrame::changeEvent(event);
    if (event->type() == QEvent::ActivationChange && isActiveWindow()) refresh();
}

/// One at a time, so that typing a query does not queue a search for each letter.
void HistoryPane::refresh() {
    outdated_ = true;
    if (listing_ || !isVisible()) return;
    listing_ = true;
    outdated_ = false;
    const QString query = search_->text().trimmed();
    archive_.request(
        [query](chats::Store& store) {
            if (query.isEmpty()) return HistoryModel::byDay(store.list(), QDate::currentDate());
            return HistoryModel::withExcerpts(store.search(query.toStdString(), mostResults), query);
        },
        [this, query](HistoryModel::Entries entries) {
            listing_ = false;
            if (outdated_) return refresh();
            if (!query.isEmpty() && entries.size() == mostResults)
                entries.push_back({.title = tr("Only the newest are listed.")});
            list_->setNote(query.isEmpty() ? tr("Your chats will be listed here.")
                                           : tr("No chat has these words."));
            list_->setEntries(std::move(entries));
        },
        [this](const Failure& failure) {
            listing_ = false;
            emit failed(failure.text);
        });
}

void HistoryPane::followDialogue() {
    list_->markOpen(dialogue_.chat()->header.id);
    list_->markReplying(dialogue_.replier().chat() ? dialogue_.replier().chat()->header.id : 0);
    for (QAction* command : forOpenChat_) command->setEnabled(!dialogue_.chat()->messages().empty());
}

void HistoryPane::deleteChat() {
    // The list already marks the next chat, so the user means that one.
    if (dialogue_.isOpening()) return;
    const chats::Id id = dialogue_.chat()->header.id;
    const QString title = shortened(fromUtf8(dialogue_.chat()->header.title), 30);
    dialogue_.discard();
    archive_.change([id](chats::Store& store) { store.setDeleted(id, true); },
                    [this, id, title] {
                        deleted_.push_back(id);
                        tell(tr("Deleted “%1”.").arg(title));
                    });
}

void HistoryPane::undoDelete() {
    const chats::Id id = deleted_.back();
    archive_.change([id](chats::Store& store) { store.setDeleted(id, false); },
                    [this, id] {
                        std::erase(deleted_, id);
                        tell({});
                        dialogue_.open(id, 0);
                    });
}

void HistoryPane::tell(const QString& news) {
    undo_->setEnabled(!deleted_.empty());
    undoButton_->setVisible(!deleted_.empty());
    news_->setText(news.isEmpty() && !deleted_.empty()
                       ? tr("Deleted chats: %1.").arg(numberText(std::ssize(deleted_)))
                       : news);
    news_->setVisible(!news_->text().isEmpty());
}

void HistoryPane::exportChat(bool asJson) {
    const auto chat = std::make_shared<const chats::Conversation>(*dialogue_.chat());
    saver_->save(fromUtf8(chat->header.title), asJson ? u"json"_qs : u"md"_qs,
                 asJson ? tr("Quantscope chats") : tr("Markdown"),
                 [chat, asJson](const std::filesystem::path& output, const Progress&) {
                     refuseToOverwrite(chats::defaultStorePath(), output);
                     if (!asJson) return writeFile(output, markdownOf(*chat));
                     chats::JsonExport file(output);
                     file.add(*chat);
                     file.commit();
                 });
}

void HistoryPane::exportAll() {
    saver_->save(tr("chats"), u"json"_qs, tr("Quantscope chats"),
                 [stage = tr("Exporting chats").toStdString()](const std::filesystem::path& output,
                                                               const Progress& progress) {
                     refuseToOverwrite(chats::defaultStorePath(), output);
                     chats::Store store;
                     chats::JsonExport file(output);
                     const std::vector<chats::Listing> all = store.list();
                     for (size_t index = 0; index < all.size(); ++index) {
                         progress.update(stage, index, all.size());
                         file.add(store.load(all[index].id));
                     }
                     file.commit();
                 });
}

void HistoryPane::chooseImport() {
    askForFiles(this, tr("Import chats"), {}, false, [this](const QStringList& paths) {
        const QString& path = paths.front();
        emit wanted();
        tell(tr("Importing…"));
        archive_.request(
            [file = toPath(path)](chats::Store& store) {
                const std::vector<chats::Conversation> all = chats::importChats(file);
                store.add(all);
                return std::pair(all.size(), all.empty() ? 0 : all.front().header.id);
            },
            [this](const std::pair<size_t, chats::Id>& imported) {
                tell(tr("Imported chats: %1.").arg(numberText(static_cast<qint64>(imported.first))));
                refresh();
                if (imported.first == 1) dialogue_.open(imported.second, 0);
            },
            [this](const Failure& failure) {
                tell({});
                emit failed(tr("Nothing was imported. %1").arg(failure.text));
            });
    });
}

}  // namespace qs::ui
