/** The pipeline's settings, the emergency overrides, and what each switch runs. */
package org.oko.plugin.admin.pipeline;
