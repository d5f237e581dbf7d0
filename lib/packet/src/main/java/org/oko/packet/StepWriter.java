package org.oko.packet;

import java.util.Arrays;

/** Makes {@link Steps} from addresses that do not descend. Of two numbers for one address, the later holds. */
final class StepWriter {
    private final int width;
    private int[] words;
    private int end;

    StepWriter(int width, int expectedSteps) {
        this.width = width;
        words = new int[(expectedSteps + 1) * (width + 1)];
    }

    void add(int[] key, int keyAt, int value) {
        if (end > 0 && Steps.compare(words, end - width - 1, key, keyAt, width) == 0) {
            end -= width + 1;
        }
        if (value == (end == 0 ? 0 : words[end - 1])) {
            return;
        }
        if (end == words.length) {
            words = Arrays.copyOf(words, 2 * end);
        }
        for (int word = 0; word < width; word++) {
            words[end++] = key[keyAt + word];
        }
        words[end++] = value;
    }

    Steps finish() {
        return new Steps(width, Arrays.copyOf(words, end));
    }
}
