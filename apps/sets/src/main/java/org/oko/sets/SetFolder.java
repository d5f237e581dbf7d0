package org.oko.sets;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.oko.packet.list.AddressList;
import org.oko.packet.list.Columns;
import org.oko.plugin.host.ConfigMistake;
import org.oko.plugin.host.FolderForm;

/** A folder holds the uploaded part of a set as a list in a file. */
record SetFolder(Uploads uploads) implements FolderForm {
    private static final String UPLOADED = "uploaded";
    private static final Pattern LINE = Pattern.compile("^line (\\d{1,9}) ");

    @Override
    public void toFolder(ObjectNode sets) {
        for (JsonNode entry : sets.path("set")) {
            if (entry instanceof ObjectNode set && set.has(UPLOADED)) {
                byte[] text = uploads.text(set.remove(UPLOADED));
                if (text.length > 0) {
                    set.put(UPLOADED, text);
                }
            }
        }
    }

    @Override
    public void fromFolder(ObjectNode sets, JsonNode stored, Consumer<String> warn) {
        JsonNode entries = sets.path("set");
        for (int index = 0; index < entries.size(); index++) {
            if (entries.get(index) instanceof ObjectNode set && set.get(UPLOADED) instanceof BinaryNode file) {
                AddressList list = read(file.binaryValue(), "/set/" + index + "/" + UPLOADED);
                list.warnings().forEach(warning -> warn.accept("set '" + set.get("name").asText() + "': " + warning));
                set.set(UPLOADED, uploads.store(list.prefixes(), stored.path("set").valueStream()
                    .filter(old -> old.get("name").equals(set.get("name"))).map(old -> old.path(UPLOADED)).findAny()
                    .orElse(MissingNode.getInstance())));
            }
        }
    }

    private static AddressList read(byte[] file, String place) {
        AddressList list;
        try {
            list = AddressList.read(file, Columns.ANY);
        } catch (IllegalArgumentException e) {
            Matcher line = LINE.matcher(String.valueOf(e.getMessage()));
            throw new ConfigMistake(place, line.find() ? Integer.parseInt(line.group(1)) : 0, e.getMessage());
        }
        if (list.prefixes().isEmpty()) {
            throw new ConfigMistake(place, 0,
                "the list is empty, as after a download that failed; to empty the set, leave 'uploaded' out");
        }
        return list;
    }
}
