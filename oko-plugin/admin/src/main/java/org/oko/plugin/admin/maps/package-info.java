/** Any stage's maps as text. */
package org.oko.plugin.admin.maps;
