/** What every app needs and that takes no controller: JSON, paging and futures. It may import only other libraries. */
package org.oko.app;
