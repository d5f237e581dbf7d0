package org.oko.packet.mend;

import java.util.List;
import java.util.StringJoiner;

/**
 * What was done to a capture. A skipped frame counts once, under the reason for that; any other under each of its own.
 *
 * @param frames the whole records of the file that were looked at
 */
public record CaptureNotes(long frames, long skipped, long mended, List<Note> notes) {
    /** How many frames one reason applied to. */
    public record Note(Reason reason, long frames) {
        /** Such as {@code 12 frames mended: taken out of GRE}. */
        public String sentence() {
            return frames + (frames == 1 ? " frame " : " frames ") + reason.action().label() + ": " + reason.text();
        }
    }

    public CaptureNotes {
        notes = List.copyOf(notes);
    }

    public long count(Reason reason) {
        return notes.stream().filter(note -> note.reason == reason).mapToLong(Note::frames).sum();
    }

    /** What a command prints beside its results: a line for each reason, or one JSON object. None if all was well. */
    public List<String> lines(boolean json) {
        if (!json || notes.isEmpty()) {
            return notes.stream().map(note -> "note: " + note.sentence()).toList();
        }
        StringJoiner line = new StringJoiner(",",
            "{\"frames\":" + frames + ",\"skipped\":" + skipped + ",\"mended\":" + mended + ",\"notes\":[", "]}");
        for (Note note : notes) {
            line.add("{\"reason\":\"" + note.reason.label() + "\",\"action\":\"" + note.reason.action().label()
                + "\",\"frames\":" + note.frames + ",\"text\":\"" + note.reason.text() + "\"}");
        }
        return List.of(line.toString());
    }
}
