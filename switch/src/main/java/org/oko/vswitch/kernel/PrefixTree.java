package org.oko.vswitch.kernel;

import java.nio.IntBuffer;
import org.oko.bpf.MapDef;
import org.oko.packet.PrefixTable;

/**
 * How one family's steps of a {@link PrefixTable} lie in a kernel array: as a search tree without pointers, which takes
 * a few reads however the addresses are spread.
 *
 * <p>Each value of the array is a node, and node 0 describes both trees. A leaf holds steps. Any other node holds the
 * first address of each of its children. A search takes the last entry that is not above its address. So each level is
 * filled up with zeros at its start, where they do no harm, and give the value 0 to addresses below the first step.
 */
enum PrefixTree {
    V4(1, 0), V6(4, 16);

    static final int NODE_BYTES = 256;
    // The words of a tree's description. Level 0 is the leaves.
    static final int ROOT = 0;
    static final int ROOT_LEVEL = 1;
    /** At this word plus a level: entry e of node n leads to node n * fanOut + e + that word. */
    static final int SHIFTS = 1;

    private static final int NODE_WORDS = NODE_BYTES / Integer.BYTES;

    /** The words of an address. */
    final int width;
    /** Where the description starts in node 0, in words. */
    final int description;

    PrefixTree(int width, int description) {
        this.width = width;
        this.description = description;
    }

    /** The most that trees take for so many bytes of steps, apart from a few nodes. */
    static long bytesFor(long stepBytes) {
        return stepBytes + stepBytes / 7;
    }

    static int nodes(PrefixTable table) {
        return 1 + V4.nodes(table.v4Steps()) + V6.nodes(table.v6Steps());
    }

    /** The array must hold zeros. */
    static void write(PrefixTable table, IntBuffer array) {
        V4.write(table.v4Steps(), array, 1);
        V6.write(table.v6Steps(), array, 1 + V4.nodes(table.v4Steps()));
    }

    int fanOut() {
        return NODE_WORDS / width;
    }

    int stepsInLeaf() {
        return NODE_WORDS / (width + 1);
    }

    int highestLevel() {
        int level = 0;
        for (int count = leaves(2 * MapDef.MAX_PREFIXES); count > 1; count = Math.ceilDiv(count, fanOut())) {
            level++;
        }
        return level;
    }

    /** There is room for at least one step of zeros. */
    private int leaves(int steps) {
        return steps / stepsInLeaf() + 1;
    }

    private int nodes(IntBuffer steps) {
        int nodes = 1;
        for (int count = leaves(steps.limit() / (width + 1)); count > 1; count = Math.ceilDiv(count, fanOut())) {
            nodes += count;
        }
        return nodes;
    }

    private void write(IntBuffer steps, IntBuffer array, int firstNode) {
        int start = firstNode;
        int count = leaves(steps.limit() / (width + 1));
        int leafWords = stepsInLeaf() * (width + 1);
        for (int leaf = count - 1, end = steps.limit(); end > 0; leaf--, end -= leafWords) {
            int words = Math.min(end, leafWords);
            array.put((start + leaf) * NODE_WORDS + leafWords - words, steps, end - words, words);
        }
        int level = 0;
        while (count > 1) {
            int parents = Math.ceilDiv(count, fanOut());
            int firstEntry = (start + count + parents) * fanOut() - count;
            for (int word = 0; word < count * width; word++) {
                array.put(firstEntry * width + word, array.get((start + word / width) * NODE_WORDS + word % width));
            }
            level++;
            array.put(description + SHIFTS + level, start - firstEntry);
            start += count;
            count = parents;
        }
        array.put(description + ROOT, start).put(description + ROOT_LEVEL, level);
    }
}
