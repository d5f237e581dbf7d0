package org.oko.packet.list;

/**
 * Where the addresses of a table are, counted from 1.
 *
 * @param first the column of the entries, or 0 to find it
 * @param last the column with the end of each range, or 0
 */
public record Columns(int first, int last) {
    public static final Columns ANY = new Columns(0, 0);

    public Columns {
        if (first < 0 || last < 0) {
            throw new IllegalArgumentException("columns are counted from 1");
        }
        if (last > 0 && (first == 0 || first == last)) {
            throw new IllegalArgumentException("'last-column' needs a different 'column', where each range starts");
        }
    }
}
