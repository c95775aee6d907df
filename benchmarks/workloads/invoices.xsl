<?xml version="1.0"?>
<!-- Renders orders as HTML invoices, sorted by region and customer. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html"/>
  <xsl:template match="/orders">
    <html>
      <body>
        <xsl:apply-templates select="order">
          <xsl:sort select="region"/>
          <xsl:sort select="customer"/>
        </xsl:apply-templates>
      </body>
    </html>
  </xsl:template>
  <xsl:template name="tags">
    <xsl:param name="words"/>
    <xsl:if test="$words">
      <xsl:variable name="word" select="substring-before($words, ' ')"/>
      <a href="tags/{$word}.html" class="tag"><xsl:value-of select="$word"/></a>
      <xsl:call-template name="tags">
        <xsl:with-param name="words" select="substring-after($words, ' ')"/>
      </xsl:call-template>
    </xsl:if>
  </xsl:template>
  <xsl:template match="order">
    <xsl:variable name="tags">
      <xsl:call-template name="tags">
        <xsl:with-param name="words" select="concat(note, ' ')"/>
      </xsl:call-template>
    </xsl:variable>
    <h2 id="{@id}"><xsl:value-of select="concat(customer, ', ', region)"/></h2>
    <p><xsl:copy-of select="$tags"/></p>
    <table>
      <xsl:for-each select="item">
        <xsl:sort select="@price" data-type="number"/>
        <tr>
          <td><a href="#{@product}"><xsl:value-of select="@product"/></a></td>
          <td><xsl:value-of select="format-number(@quantity * @price div 100, '#,##0.00')"/></td>
        </tr>
      </xsl:for-each>
    </table>
  </xsl:template>
</xsl:stylesheet>
